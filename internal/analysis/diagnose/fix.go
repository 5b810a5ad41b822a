package diagnose

import (
	"cmp"
	"encoding/json"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/match"
)

// A patch is one operation of a JSON patch.
type patch struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// immutable matches the kinds and paths of the fields that can only be changed by making the object anew.
var immutable = match.MustCompile(
	`^(?:Pod |Job spec\.template|PersistentVolumeClaim spec\.[^r]|StorageClass [^m]|\w*RoleBinding roleRef|StatefulSet spec\.(?:volumeClaim|serviceName))`,
)

// fixOf returns the command that changes a culprit, or "" where no edit would do: for an object that is absent or is no
// setting, and a field that is immutable or that an operator would overwrite.
func fixOf(g *graph.Graph, c *cause.Suspect) string {
	isSetting := c.Path != "" ||
		g.Object(c.Object) != nil && c.Object.Kind != "Node" && !c.Has(cause.Stated) && c.Has(cause.Violates, cause.Changed, cause.Customised)
	if !isSetting || c.Overwritten || immutable.MatchString(c.Object.Kind+" "+c.Path) {
		return ""
	}
	edit := shell.On(g.Index, "edit", c.Object)
	now := c.Steps.Value()
	change := patch{Op: "replace", Path: c.Steps.Pointer()}
	switch {
	case now == nil || c.Object.Kind == "Secret" || g.Object(c.Object).Partial || c.Value != now.Text() && len(now.Each()) == 0:
		return edit
	case c.Before != nil && c.Was != "":
		change.Value = c.Before.Interface()
	case c.Want != "" && len(now.Each()) == 0:
		change.Value = c.Want
		if _, isText := now.Interface().(string); !isText || strings.HasSuffix(strings.ToLower(c.Path), "port") {
			change.Value = cmp.Or(index.ParseValue(c.Want), now).Interface()
		}
	case c.Added:
		change.Op = "remove"
	default:
		return edit
	}
	text, _ := json.Marshal([]patch{change}) // what was read as YAML encodes
	return shell.On(g.Index, "patch", c.Object) + shell.Command(" --type json -p %s", string(text))
}
