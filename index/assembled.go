package index

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"

	"inquest/archive"
	"inquest/index/internal/scan"
	"inquest/internal/base/blocks"
	"inquest/internal/base/codec"
	"inquest/internal/base/parallel"
)

// An assembled Index is saved in parts: a head, all but the bulk, and the bulk in runs of entries and of Event objects,
// which are decoded when they are asked for.
type assembledHead struct {
	sources   []Source // of the timeline's entries
	gathers   []*gather
	snapshots [][]byte // as blocks.Save writes them
}

// runLength weighs the strings that a run can share against what is decoded for one entry.
const runLength = 4096

var (
	headCodec    = codec.For[assembledHead]()
	indexCodec   = codec.For[Index]()
	entriesCodec = codec.For[[]Entry]()
	objectsCodec = codec.For[[]Object]()
)

// Assembled returns the parts from which Reassemble makes ix again. ix must be unmasked, and of one whole archive.
func (ix *Index) Assembled() ([][]byte, error) {
	events, from := ix.Objects("Event"), ix.Archives[0]
	runs, sources := ix.timeline.runs()
	head := assembledHead{sources: sources}
	for _, o := range events {
		for _, g := range []*gather{o.gather, o.lastSeen} {
			if !slices.Contains(head.gathers, g) {
				head.gathers = append(head.gathers, g)
			}
		}
	}
	for _, snapshot := range from.snapshots {
		var saved bytes.Buffer
		if err := blocks.Save(snapshot, &saved, func(*archive.File) ([]byte, error) { return nil, nil }); err != nil {
			return nil, err
		}
		head.snapshots = append(head.snapshots, saved.Bytes())
	}
	known := knownInParts(append([]*archive.Archive{from.Archive}, from.snapshots...), head.gathers, ix.timeline)
	encoders := []func() ([]byte, error){
		func() ([]byte, error) { return headCodec.Encode(&head) },
		func() ([]byte, error) { return indexCodec.Encode(ix, known...) },
	}
	for _, run := range runs {
		encoders = append(encoders, func() ([]byte, error) { return entriesCodec.Encode(new(copiesOf(run))) })
	}
	for run := range slices.Chunk(events, runLength) {
		encoders = append(encoders, func() ([]byte, error) { return objectsCodec.Encode(new(copiesOf(run)), known...) })
	}
	parts, errs := make([][]byte, len(encoders)), make([]error, len(encoders))
	parallel.Each(ix.workers, len(parts), func(_, i int) {
		var plain []byte
		plain, errs[i] = encoders[i]()
		parts[i] = s2.Encode(nil, plain)
	})
	return parts, cmp.Or(errs...)
}

// Reassemble gives what Open gives for path. saved is what Options.SaveTo got of it, and parts are from an Index that
// was opened with the same Root and MaxSize. saved is closed with the Index, or at an error.
func Reassemble(ctx context.Context, path string, saved blocks.Saved, parts [][]byte, opts Options) (*Index, error) {
	head, err := decodePart(headCodec, parts[0])
	if err != nil {
		return nil, errors.Join(err, saved.Close())
	}
	workers := cmp.Or(opts.Read.Workers, runtime.GOMAXPROCS(0))
	timeline, rest := savedChronicle(head.sources, parts[2:], workers, !opts.SparesTimeline)
	archives, err := restoreArchives(ctx, path, saved, head, opts)
	known := knownInParts(archives, head.gathers, timeline)
	var ix *Index
	if err == nil {
		ix, err = decodePart(indexCodec, parts[1], known...)
	}
	if err != nil {
		for _, a := range archives {
			a.Close()
		}
		return nil, err
	}
	ix.workers, ix.timeline = workers, timeline
	ix.deferTables(func() (events []*Object) {
		for _, part := range rest {
			events = append(events, pointersTo(laterPart(objectsCodec, part, known...)())...)
		}
		return events
	})
	return ix, nil
}

// KnownEntries lets values that are kept beside an Index point to the entries of its timeline.
func (ix *Index) KnownEntries() *codec.Known { return ix.timeline.known() }

// laterPart decodes a run at its first use.
func laterPart[T any](c *codec.Codec[[]T], part []byte, known ...*codec.Known) func() []T {
	return sync.OnceValue(func() []T {
		run, _ := decodePart(c, part, known...) // it has the checksum and the writer of the head, which was decoded
		return *run
	})
}

func decodePart[T any](c *codec.Codec[T], part []byte, known ...*codec.Known) (*T, error) {
	plain, err := s2.Decode(nil, part)
	if err != nil {
		return nil, err
	}
	return c.Decode(plain, known...)
}

// restoreArchives returns the files of the archive, and then those of each snapshot. After an error, it returns those that are open.
func restoreArchives(ctx context.Context, path string, saved blocks.Saved, head *assembledHead, opts Options) ([]*archive.Archive, error) {
	whole, err := scan.RestoreFiles(ctx, saved, path, scan.Options{Read: opts.Read, Root: RootWithin(path, opts.Root)})
	if err != nil {
		return nil, err
	}
	archives := []*archive.Archive{whole}
	for _, data := range head.snapshots {
		snapshot, err := blocks.Restore(ctx, blocks.InMemory(data), "-", blocks.Restoring{MaxSize: math.MaxInt64})
		if err != nil {
			return archives, err
		}
		archives = append(archives, snapshot)
	}
	return archives, nil
}

// knownInParts lists all that more than one part points to.
func knownInParts(archives []*archive.Archive, gathers []*gather, timeline chronicle) []*codec.Known {
	var files []*archive.File
	for _, a := range archives {
		files = append(files, a.Files...)
	}
	return []*codec.Known{timeline.known(), codec.KnownAs(gathers), codec.KnownAs(files), codec.KnownAs(archives)}
}

func copiesOf[T any](pointers []*T) []T {
	values := make([]T, len(pointers))
	for i, p := range pointers {
		values[i] = *p
	}
	return values
}

func pointersTo[T any](values []T) []*T {
	pointers := make([]*T, len(values))
	for i := range values {
		pointers[i] = &values[i]
	}
	return pointers
}
