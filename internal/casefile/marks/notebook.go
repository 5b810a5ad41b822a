package marks

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/casefile"
	"inquest/internal/casefile/mask"
)

// A Placed is a mark, and where the open case has what it marks.
type Placed struct {
	Mark
	Place
}

// Here reports whether the open case has what was marked.
func (p *Placed) Here() bool { return p.Place != Place{} }

// A Notebook is the marks of one open case. Each change goes to disk at once, where it is merged with those of other
// processes. A change that cannot be written still holds in memory, and is tried again with the next one.
// It is not safe for concurrent use.
type Notebook struct {
	c        *casefile.Case
	findings []*diagnose.Finding
	masker   func() *mask.Masker
	folder   string
	owner    func() owner

	list    []Placed
	byKey   map[Key]int
	places  map[Key]Place
	pending []func([]Mark) []Mark // changes that are not on disk
}

// New returns an empty notebook for the case, which keeps its marks in folder. Reload reads those that are there.
func New(c *casefile.Case, findings []*diagnose.Finding, folder string) *Notebook {
	return &Notebook{
		c: c, findings: findings, folder: folder, places: map[Key]Place{},
		owner:  sync.OnceValue(func() owner { return ownerOf(c.Raw, folder) }),
		masker: sync.OnceValue(func() *mask.Masker { return mask.New(c.Raw) }),
	}
}

// Path returns the file that the marks are kept in.
func (n *Notebook) Path() string { return n.store(n.owner().name).path }

func (n *Notebook) store(name string) store {
	return store{path: filepath.Join(n.folder, name+".json")}
}

// All returns the marks in time order, and then those that have no time. The list is never changed afterwards.
func (n *Notebook) All() []Placed { return n.list }

// Find returns the mark with a key, or nil.
func (n *Notebook) Find(key Key) *Placed {
	if i, ok := n.byKey[key]; ok {
		return &n.list[i]
	}
	return nil
}

// OnLine returns the mark of a line of a log or file, or nil.
func (n *Notebook) OnLine(at index.Origin) *Placed {
	for i := range n.list {
		if p := &n.list[i]; (p.Kind == LogLine || p.Kind == FileLine) && p.Origin == at {
			return p
		}
	}
	return nil
}

// Unsaved reports whether a change could not be written.
func (n *Notebook) Unsaved() bool { return len(n.pending) > 0 }

// Reload takes in what other processes have changed.
func (n *Notebook) Reload() error {
	if !AnyKept(n.folder) { // which saves finding the owner
		n.set(n.applyPending(nil))
		return nil
	}
	list, err := n.store(n.owner().name).load()
	if err != nil {
		return err
	}
	inherited, err := n.inherited()
	n.set(n.applyPending(merge(list, inherited, "")))
	return err
}

// inherited returns the case's marks that still lie in a file which several archives share.
func (n *Notebook) inherited() ([]Mark, error) {
	name := sharedName(n.c.Raw)
	if name == n.owner().name {
		return nil, nil
	}
	shared, err := n.store(name).load()
	own, _ := n.claim(shared)
	return own, err
}

// write applies the pending changes on disk. Inherited marks leave the shared file only once their owner's has them.
func (n *Notebook) write() (list []Mark, err error) {
	own := n.store(n.owner().name)
	writeWith := func(inherited []Mark) (err error) {
		list, err = own.update(func(kept []Mark) ([]Mark, error) {
			if w := n.owner().whereabouts; w != nil {
				if err := w.write(); err != nil {
					return nil, err
				}
			}
			return n.applyPending(merge(kept, inherited, "")), nil
		})
		return err
	}
	if inherited, _ := n.inherited(); len(inherited) == 0 { // Reload reports a shared file that cannot be read
		err = writeWith(nil)
		return list, err
	}
	_, err = n.store(sharedName(n.c.Raw)).update(func(shared []Mark) ([]Mark, error) {
		inherited, rest := n.claim(shared)
		return rest, writeWith(inherited)
	})
	return list, err
}

// Put keeps a mark. seen is the note that the user was shown, and replaces: any other note that has
// been made on the same thing meanwhile stays, before the new one.
func (n *Notebook) Put(m Mark, seen string) error {
	return n.change(func(list []Mark) []Mark { return merge(list, []Mark{m}, seen) })
}

// Remove takes a mark away, unless its note is no longer the one that the user was shown.
func (n *Notebook) Remove(m Mark) error {
	return n.change(func(list []Mark) []Mark {
		return slices.DeleteFunc(list, func(kept Mark) bool { return kept.Key() == m.Key() && kept.Note == m.Note })
	})
}

// Import adds saved marks to those that are kept.
func (n *Notebook) Import(saved []Mark) error {
	return n.change(func(list []Mark) []Mark { return merge(list, saved, "") })
}

// Show makes saved marks those of the notebook, and leaves those that are kept alone.
func (n *Notebook) Show(saved []Mark) { n.set(merge(nil, saved, "")) }

// merge adds marks to list. Of two notes on one thing both stay, unless the older is the replaced one.
func merge(list, added []Mark, replaced string) []Mark {
	positions := make(map[Key]int, len(list))
	for i := range list {
		positions[list[i].Key()] = i
	}
	for _, m := range added {
		i, there := positions[m.Key()]
		switch {
		case !there:
			positions[m.Key()] = len(list)
			list = append(list, m)
		case list[i].Note == replaced || strings.Contains(m.Note, list[i].Note):
			list[i].Note = m.Note
		case !strings.Contains(list[i].Note, m.Note):
			list[i].Note += "; " + m.Note
		}
	}
	return list
}

func (n *Notebook) change(apply func([]Mark) []Mark) error {
	n.pending = append(n.pending, apply)
	list, err := n.write()
	if err != nil {
		n.set(apply(Bare(n.list)))
		return err
	}
	n.pending = nil
	n.set(list)
	return nil
}

func (n *Notebook) applyPending(list []Mark) []Mark {
	for _, apply := range n.pending {
		list = apply(list)
	}
	return list
}

func (n *Notebook) set(list []Mark) {
	n.locate(list)
	n.list = make([]Placed, len(list))
	for i, m := range list {
		n.list[i] = Placed{Mark: n.owned(m), Place: n.places[m.Key()]}
	}
	slices.SortStableFunc(n.list, func(a, b Placed) int { return a.compare(&b) })
	n.byKey = make(map[Key]int, len(list))
	for i := range n.list {
		n.byKey[n.list[i].Key()] = i
	}
}

// owned has a mark say whose it is, so that a saved copy is refused elsewhere.
func (n *Notebook) owned(m Mark) Mark {
	m.Cluster, m.Owner = cmp.Or(n.c.Raw.Cluster.ID, m.Cluster), ""
	if placeholder.MatchString(n.c.Raw.Cluster.ID) {
		m.Owner = n.owner().name
	}
	return m
}

func (p *Placed) compare(other *Placed) int {
	a, b := p.Record.Time, other.Record.Time
	switch {
	case a == 0 || b == 0:
		return cmp.Compare(b, a)
	case a != b:
		return cmp.Compare(a, b)
	case p.Entry != nil && other.Entry != nil:
		return p.Entry.Compare(other.Entry)
	}
	return 0
}

// Bare returns the marks without their places.
func Bare(placed []Placed) []Mark {
	list := make([]Mark, len(placed))
	for i := range placed {
		list[i] = placed[i].Mark
	}
	return list
}
