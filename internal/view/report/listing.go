package report

import (
	"io"
	"strings"

	"inquest/internal/base/prose"
	"inquest/internal/kube"
	"inquest/internal/kube/ignition"
	"inquest/internal/view/get"
)

// Listing writes objects in the form that was asked for. Its notes are left to the caller.
func (p *Page) Listing(l *get.Listing) error {
	items := l.Items()
	if len(items) == 0 && (l.NotFound != nil || l.Request.IgnoreNotFound) {
		return nil
	}
	switch output := l.Request.Output; {
	case l.Request.Decode:
		p.ignitionFiles(items)
	case output == "yaml":
		return kube.WriteYAML(p.Out, items, l.Single, l.Request.ShowManagedFields)
	case output == "json":
		return WriteJSON(p.Out, kube.Data(items, l.Single, l.Request.ShowManagedFields), "    ")
	case strings.HasPrefix(output, "jsonpath="), strings.HasPrefix(output, "go-template="):
		_, err := io.WriteString(p.Out, prose.Printable(l.Text))
		return err
	case output == "name":
		for _, it := range items {
			p.Line(p.Paint("", it.QualifiedName()))
		}
	default:
		for i, t := range l.Tables {
			if l.Request.NoHeaders {
				t.Header = nil
			} else if i > 0 {
				p.Line()
			}
			p.Table(t.Header, t.Rows)
		}
	}
	return p.Err
}

func (p *Page) ignitionFiles(machineConfigs []kube.Item) {
	for _, it := range machineConfigs {
		for _, f := range ignition.Files(it.Value) {
			p.Line(p.Paint(Bold, "==> "+it.Name+": "+f.Path+" <=="))
			p.Line(strings.TrimSuffix(prose.Printable(f.Content), "\n"))
			p.Line()
		}
	}
}
