package index

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// A Link is something related to an entry, and why.
type Link struct {
	Why    string
	Entry  *Entry
	Object Ref

	score float64
}

// Strengths of the kinds of link, before rarity and nearness count.
const (
	deathStrength   = 15
	writeStrength   = 13
	namedStrength   = 10
	dyingStrength   = 9
	sameStrength    = 6
	errorStrength   = 4.5
	mentionStrength = 5
	ownerStrength   = 4
	placeStrength   = 3
	patternStrength = 3
	momentStrength  = 1
)

const (
	perGroup   = 8      // links kept for one reason
	textWindow = 30_000 // entries on each side whose messages are searched
)

// related returns up to limit links from e, the strongest first.
func related(ix *Index, e *Entry, limit int) []Link {
	r := relater{ix: ix, from: e, best: map[*Entry]Link{}}
	r.linkLastWords()
	r.linkSameError()
	r.linkNamed()
	r.linkObject(e.Object, "the same object", sameStrength)
	r.linkOwners()
	r.linkPlacement()
	if e.pattern != 0 {
		r.group(ix.byPattern()[e.pattern], "the same pattern elsewhere", patternStrength, func(o *Entry) bool {
			return o.Object != e.Object || o.Actor != e.Actor
		})
	}
	r.group(ix.Entries(), "close in time", momentStrength, func(o *Entry) bool { return o.Time.Sub(e.Time).Abs() <= time.Minute })
	links := slices.SortedFunc(maps.Values(r.best), func(a, b Link) int {
		return cmp.Or(cmp.Compare(b.score, a.score), a.Entry.Compare(b.Entry))
	})
	return links[:min(len(links), limit)]
}

type relater struct {
	ix   *Index
	from *Entry
	best map[*Entry]Link
}

// group links the best few of entries, which are in time order. A large group
// says less about each of its members, and each member less than the one before.
func (r *relater) group(entries []*Entry, why string, strength float64, keep func(*Entry) bool) {
	const reach = 300
	at := FirstAt(entries, r.from.Time)
	var links []Link
	tellings := 0 // a MachineConfig's making is told twice, and counts once
	for _, e := range entries[max(at-reach, 0):min(at+reach, len(entries))] {
		if e != r.from && (keep == nil || keep(e)) {
			links = append(links, Link{Why: why, Entry: e, Object: e.Object, score: r.explains(e)})
			if e.Source != SourcePool || !e.routine {
				tellings++
			}
		}
	}
	slices.SortStableFunc(links, func(a, b Link) int { return cmp.Compare(b.score, a.score) })
	weight := strength / (1 + math.Log10(float64(max(tellings, 1)))/4)
	for _, link := range links[:min(len(links), perGroup)] {
		link.score *= weight
		if link.score > r.best[link.Entry].score {
			r.best[link.Entry] = link
		}
		weight *= 0.93
		if strength < writeStrength {
			weight *= 0.75
		}
	}
}

// explains weighs how likely e is to say why the entry happened, whatever links the two.
func (r *relater) explains(e *Entry) float64 {
	gap := max(e.Time.Sub(r.from.End), r.from.Time.Sub(e.End), 0)
	weight := 0.7 + 0.3/(1+gap.Minutes()/5)
	weight *= 1 + 0.15*float64(e.Severity)
	if e.Time.Sub(r.from.End) > sameChange { // what came later is no cause
		weight *= 0.8
	}
	if e.routine {
		weight *= 0.4
	}
	return weight
}

// statement is the part of a message that is about the entry, without a stack trace or the end of a log.
func statement(e *Entry) string {
	if e.Source != SourcePod && e.Source != SourceLog {
		return e.Message
	}
	first, _, _ := strings.Cut(e.Message, "\n")
	return first
}

// linkLastWords links the exit of a container to the errors that it logged as it died, the one that heads it first.
func (r *relater) linkLastWords() {
	exit := r.from
	if exit.Source != SourcePod || exit.Severity == Info {
		return
	}
	isLastWord := func(e *Entry) bool {
		return e.Source == SourceLog && e.Actor == exit.Actor && e.Severity == Error &&
			e.End.Sub(exit.Time) > -time.Minute && e.Time.Sub(exit.Time) <= time.Second
	}
	entries := r.ix.EntriesOf(exit.Object)
	r.group(entries, "why it exited", deathStrength, func(e *Entry) bool {
		return isLastWord(e) && strings.Contains(statement(exit), statement(e))
	})
	r.group(entries, "logged as it exited", dyingStrength, isLastWord)
}

// linkSameError links the entries nearby that end in the same error, as one component passes on another's.
func (r *relater) linkSameError() {
	const distinctive, nearby = 20, 10 * time.Minute
	from := r.from
	first, _, _ := strings.Cut(from.Message, "\n")
	cause := innermostError(first)
	if from.Severity == Info || len(cause) < distinctive {
		return
	}
	operator := r.ix.OperatorOf(from.Object)
	r.group(r.ix.Entries(), "has the same error", errorStrength, func(e *Entry) bool {
		if e.Severity == Info || e.Time.Sub(from.Time).Abs() > nearby || from.pattern != 0 && e.pattern == from.pattern {
			return false
		}
		inSamePlace := e.Object == from.Object || operator != "" && r.ix.OperatorOf(e.Object) == operator
		return inSamePlace && strings.Contains(e.Message, cause)
	})
}

// linkObject links the entries of an object. One that has none has nothing to say, and is left out.
func (r *relater) linkObject(ref Ref, why string, strength float64) {
	if ref.Name != "" {
		r.group(r.ix.EntriesOf(ref), why, strength, nil)
	}
}

// linkNamed follows names in both directions: from the message to objects, and from other messages to here.
func (r *relater) linkNamed() {
	e := r.from
	named := slices.DeleteFunc(r.ix.names().named(statement(e), e.Object.scope()), func(ref Ref) bool { return ref == e.Object })
	if w, ok := e.Write(); ok && !slices.Contains(named, w.Target) {
		named = slices.Insert(named, 0, w.Target)
	}
	at := FirstAt(r.ix.Entries(), e.Time)
	window := r.ix.Entries()[max(at-textWindow, 0):min(at+textWindow, len(r.ix.Entries()))]
	var searched []string
	for i, ref := range named {
		strength := namedStrength * math.Pow(0.97, float64(i))
		if ref.Kind == "ClusterOperator" && r.ix.OperatorOf(e.Object) == ref.Name {
			strength = ownerStrength
		} else if ref.Kind == "MachineConfig" && poolOfRendered(ref.Name) != "" {
			strength *= 0.8 // a message about a pool names its rendered config as a matter of course
		}
		r.linkObject(ref, ref.Short()+" is named here", strength)
		if len(searched) < 3 && strength > ownerStrength && !slices.Contains(searched, ref.Name) {
			searched = append(searched, ref.Name)
			r.linkMentions(window, ref, "also names "+ref.Short())
		}
	}
	r.linkMentions(window, e.Object, "names this object")
}

func (r *relater) linkMentions(window []*Entry, ref Ref, why string) {
	if !strings.ContainsAny(ref.Name, "-.") {
		return
	}
	var writes, others []*Entry
	for _, e := range window {
		if e.Object == ref || !holdsName(e.Message, ref.Name) {
			continue
		}
		// Synced Secrets and ConfigMaps keep their name in another namespace.
		if w, ok := e.Write(); ok && !w.Failed && w.Target.Kind == ref.Kind && w.Target.Name == ref.Name {
			writes = append(writes, e)
		} else {
			others = append(others, e)
		}
	}
	r.group(writes, "writes "+ref.Short(), writeStrength, nil)
	r.group(others, why, mentionStrength, nil)
}

func (r *relater) linkOwners() {
	object := r.from.Object
	for _, owner := range r.ix.OwnersOf(object) {
		r.linkObject(owner, owner.Short()+" owns this object", ownerStrength)
	}
	owned := r.ix.names().dependent[object]
	for _, child := range owned[:min(len(owned), 20)] {
		owned = append(slices.Clip(owned), r.ix.names().dependent[child]...)
	}
	for _, child := range owned[:min(len(owned), 40)] {
		r.linkObject(child, "owned by this object", ownerStrength*0.9)
	}
	switch name := r.ix.OperatorOf(object); {
	case object.Kind == "ClusterOperator":
		r.group(r.ix.Entries(), "belongs to this operator", ownerStrength, func(e *Entry) bool {
			return e.Severity > Info && e.Object != object && r.ix.OperatorOf(e.Object) == name
		})
	case name != "":
		r.linkObject(RefTo("ClusterOperator", "", name), "co/"+name+" answers for this object", ownerStrength)
	}
}

// linkPlacement follows pod, node, pool and rendered config.
func (r *relater) linkPlacement() {
	e := r.from
	node := r.ix.Node(e.Node)
	if e.Node != "" && e.Object.Kind != "Node" {
		r.linkObject(RefTo("Node", "", e.Node), "the node that it ran on", placeStrength)
	} else if node != nil {
		r.linkObject(RefTo("MachineConfig", "", node.DesiredConfig), "the node's rendered config", placeStrength)
		r.group(r.ix.Entries(), "a pod on this node", placeStrength, func(o *Entry) bool {
			return o.Node == e.Node && o.Object.Kind == "Pod"
		})
	}
	for _, name := range r.ix.PoolsOf(e.Object) {
		pool := r.ix.Pool(name)
		if e.Object.Kind != "MachineConfigPool" {
			r.linkObject(RefTo("MachineConfigPool", "", name), "its pool", ownerStrength)
		} else if pool != nil {
			r.linkObject(RefTo("MachineConfig", "", pool.DesiredConfig), "the pool's rendered config", ownerStrength)
			r.group(r.ix.From(SourcePool), "a node of this pool", placeStrength, func(o *Entry) bool {
				return o.Object.Kind == "Node" && slices.Contains(r.ix.PoolsOf(o.Object), name)
			})
		}
	}
}
