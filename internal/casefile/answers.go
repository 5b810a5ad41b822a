package casefile

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules"
	"inquest/internal/base/codec"
	"inquest/internal/base/collector"
	"inquest/internal/casefile/cache"
)

// keptAnswers are what the cache holds beside the assembled index. They hold for masked text, and the diagnosis only
// for the built-in rules. The encoded ones are decoded when they are asked for.
type keptAnswers struct {
	credentials      []string
	redactions       index.Redactions
	diagnosis, graph []byte
}

type keptDiagnosis struct {
	*diagnose.Diagnosis
	facts []byte // those of each finding, in JSON, as they have no shape
}

var (
	answersCodec   = codec.For[keptAnswers]()
	diagnosisCodec = codec.For[keptDiagnosis]()
	graphCodec     = codec.For[graph.Memory]()
)

// answersKey stands for the options on which the index of one archive depends.
func answersKey(path string, opts index.Options) string {
	return fmt.Sprintf("%q %d %d", index.RootWithin(path, opts.Root), opts.Now, opts.Read.MaxSize)
}

// KeepAnswers works out what commands will ask, and adds it to the archive's entry. The case must be a masked one of one whole archive.
func (c *Case) KeepAnswers(ctx context.Context, in *cache.Cache) error {
	if c.kept != nil {
		return nil
	}
	var (
		kept     = keptAnswers{credentials: c.Masker.Learned(), redactions: c.Redactions()}
		entries  = c.KnownEntries()
		parts    [][]byte
		failures [3]error
	)
	var work sync.WaitGroup
	work.Go(func() { kept.diagnosis, failures[0] = encodeDiagnosis(rules.Run(ctx, c.Index), entries) })
	work.Go(func() {
		if memory := graph.Survey(c.Index); memory != nil {
			kept.graph, failures[1] = graphCodec.Encode(memory, entries)
		}
	})
	parts, failures[2] = c.unmasked.Assembled()
	work.Wait()
	first, err := answersCodec.Encode(&kept)
	if err := cmp.Or(ctx.Err(), cmp.Or(failures[:]...), err); err != nil {
		return err
	}
	path := c.Archives[0].Path
	return in.KeepAnswers(path, answersKey(path, c.opts.Index), append([][]byte{first}, parts...))
}

func encodeDiagnosis(d *diagnose.Diagnosis, entries *codec.Known) ([]byte, error) {
	var facts []diagnose.Facts
	for _, f := range d.Findings {
		facts = append(facts, f.Facts)
	}
	text, err := json.Marshal(facts)
	if err != nil {
		return nil, err
	}
	return diagnosisCodec.Encode(&keptDiagnosis{Diagnosis: d, facts: text}, entries)
}

// openKept returns the case of an archive from the answers in its cache, or nil where there are none for these options.
func openKept(ctx context.Context, paths []string, opts Options) *Case {
	if opts.Index.Cache == nil || opts.Index.Only != nil || len(paths) != 1 {
		return nil
	}
	entry := opts.Index.Cache(paths[0])
	if entry == nil {
		return nil
	}
	parts := entry.Answers(answersKey(paths[0], opts.Index))
	if parts == nil {
		_ = entry.Close() // it was only read
		return nil
	}
	const growth = 12 // from a part as it is stored to its values
	stored := 0
	for _, part := range parts {
		stored += len(part)
	}
	defer collector.Expect(growth * stored)()
	ix, err := index.Reassemble(ctx, paths[0], entry, parts[1:], opts.Index)
	if err != nil {
		return nil
	}
	kept, _ := answersCodec.Decode(parts[0]) // without them, all is worked out again
	if opts.ShowSecrets || opts.RawOnly {
		kept = nil
	}
	return newCases(opts, kept, ix)[0]
}

// findOut returns the kept diagnosis, or else runs the rules.
func (c *Case) findOut(ctx context.Context) *diagnose.Diagnosis {
	if c.kept != nil && len(c.opts.Rules) == 0 {
		var facts []diagnose.Facts
		if d, err := diagnosisCodec.Decode(c.kept.diagnosis, c.KnownEntries()); err == nil && json.Unmarshal(d.facts, &facts) == nil {
			for i, f := range d.Findings {
				f.Facts = facts[i]
			}
			return d.Diagnosis
		}
	}
	return rules.Run(ctx, c.Index, c.opts.Rules...)
}

func (c *Case) newGraph() *graph.Graph {
	if c.kept != nil {
		if memory, err := graphCodec.Decode(c.kept.graph, c.KnownEntries()); err == nil {
			return graph.Recall(c.Index, memory)
		}
	}
	return graph.New(c.Index)
}
