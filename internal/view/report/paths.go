package report

import (
	"strings"

	"inquest/index"
)

// Paths shortens origins by the folders above the must-gather layout, which in real archives fill a line.
type Paths struct {
	// Root is what is left out: "", or a path that ends in "/".
	Root     string
	archives []*index.Archive
}

// PathsOf finds the root of the first archive of ix.
func PathsOf(ix *index.Index) Paths {
	p := Paths{archives: ix.Archives}
	for _, f := range ix.Archives[0].Files {
		for _, top := range []string{"/cluster-scoped-resources/", "/namespaces/"} {
			if root, _, found := strings.Cut("/"+f.Path, top); found {
				p.Root = strings.TrimPrefix(root+"/", "/")
				return p
			}
		}
	}
	return p
}

// Short gives o as file:line, below Root. An origin in a later archive starts with that archive's path.
func (p Paths) Short(o index.Origin) string {
	if o.Archive > 0 {
		return p.archives[o.Archive].Path + "!/" + o.String()
	}
	return strings.TrimPrefix(o.String(), p.Root)
}

// ProblemText gives a problem with its whole path. It is not masked.
func ProblemText(ix *index.Index, p index.Problem) string {
	text := p.Message
	if p.File != "" {
		text = Paths{archives: ix.Archives}.Short(p.Origin) + ": " + text
	}
	if p.Damage {
		return "damaged: " + text
	}
	return "note: " + text
}
