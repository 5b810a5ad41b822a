// Package explain says why the root of a chain broke. The graph finds the object; this package
// redoes its controller's decision, and looks at what changed, at what sets it apart and at
// what it could not reach. It knows nothing of rules.
package explain

import (
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/shell"
)

// An Account is why something fails, as far as the archive shows.
type Account struct {
	// Cause is the deciding clause, for a title. It is "" where nothing says why.
	Cause string
	// Culprit is the thing to fix, where that is not the failing object itself.
	Culprit   index.Ref
	Sentences []string
	Evidence  []graph.Evidence
	Next      []string
	// Confidence is how sure the account is.
	Confidence graph.Confidence
}

// Of explains the failure of an object that has no failed need.
func Of(g *graph.Graph, r index.Ref) Account {
	h := g.Health(r)
	a := &account{Graph: g, object: r, health: h}
	if h.Message != "" {
		a.Cause = errtext.Deciding(h.Message)
	}
	pod := g.Index.Pod(r)
	switch {
	case g.Object(r) == nil:
	case g.Value(r).Text("metadata", "deletionTimestamp") != "":
		explainDeletion(a)
	case pod != nil:
		explainPod(a, pod)
	case h.Problem == graph.CannotCreatePods:
		explainRefusal(a)
	case h.Problem == graph.ClaimUnbound:
		explainClaim(a)
	case r.Kind == "Service" && r.Group == "":
		explainService(a)
	case r.Kind == "Route":
		explainRoute(a)
	case r.Group == "operators.coreos.com":
		explainOLM(a)
	case r.Kind == "Machine":
		explainMachine(a)
	case h.Problem == graph.KeepsReplacing:
		explainHealthCheck(a)
	case r.Kind == "Build":
		explainBuild(a)
	}
	if pod == nil {
		sayOtherErrors(a)
	}
	if pod == nil && (a.Cause == "" || r.Kind == "Machine" && h.Message == "") {
		if logged := NamedInLogs(g, r); logged.Cause != "" {
			logged.Sentences = append(a.Sentences, logged.Sentences...)
			return logged
		}
	}
	return a.Account
}

// sayOtherErrors adds what else the object's status and events say, as the reason may be split between them.
func sayOtherErrors(a *account) {
	said, told := 0, errtext.Whole(a.health.Message)
	for _, note := range a.Errors(a.object) {
		if whole := errtext.Whole(note.Text); said < 2 && !strings.Contains(told, errtext.Deciding(note.Text)) &&
			!strings.Contains(told, whole) && !strings.HasPrefix(whole, "held by") {
			a.say("It also reports: %s.", whole)
			a.citeNote(note, "%s also reports", a.object.Short())
			said, told = said+1, told+whole
		}
	}
}

// account is an Account in the making.
type account struct {
	Account
	*graph.Graph
	object index.Ref
	health graph.Health
}

func (a *account) because(format string, args ...any) { a.Cause = fmt.Sprintf(format, args...) }

func (a *account) say(format string, args ...any) {
	if sentence := fmt.Sprintf(format, args...); !slices.Contains(a.Sentences, sentence) {
		a.Sentences = append(a.Sentences, sentence)
	}
}

func (a *account) advise(format string, args ...any) {
	a.Next = append(a.Next, fmt.Sprintf(format, args...))
}

// cite adds a field of an object as a evidence. A missing field adds nothing.
func (a *account) cite(r index.Ref, field *index.Value, note string, args ...any) {
	if field.IsList() && len(field.Each()) > 0 {
		field = field.Each()[0] // the line of what is quoted
	}
	if field != nil {
		a.Evidence = append(
			a.Evidence,
			graph.Evidence{Note: fmt.Sprintf(note, args...), Quote: firstScalar(field), Origin: a.OriginOf(r, field)},
		)
	}
}

func (a *account) citeEntry(e *index.Entry, note string, args ...any) {
	a.Evidence = append(a.Evidence, graph.Evidence{Note: fmt.Sprintf(note, args...), Quote: e.Message, Entry: e, Origin: e.Origin})
}

func (a *account) citeNote(said index.Note, note string, args ...any) {
	a.Evidence = append(a.Evidence, graph.Evidence{Note: fmt.Sprintf(note, args...), Quote: said.Text, Origin: said.Origin})
}

// firstScalar is something to quote of a field, whatever its shape.
func firstScalar(field *index.Value) string {
	if field.Text() != "" {
		return field.Text()
	}
	for _, inner := range field.Each() {
		if text := firstScalar(inner); text != "" {
			return text
		}
	}
	return field.Key()
}

// Name gives an object for a sentence: "Secret tls-cert".
func Name(r index.Ref) string {
	switch r.Kind {
	case "PersistentVolumeClaim":
		return "claim " + r.Name
	case "Pod", "Node", "Namespace":
		return strings.ToLower(r.Kind) + " " + r.Name
	}
	return r.Kind + " " + r.Name
}

// Command gives an oc command on one object, with a kind that is never ambiguous.
func Command(g *graph.Graph, verb string, r index.Ref) string {
	if kind := g.Index.Kind(r.Kind + "." + r.Group); kind != nil && index.RefTo(r.Kind, r.Namespace, r.Name) != r {
		r.Kind, r.Name = "", kind.FullName()+"/"+r.Name
	}
	return shell.Command("oc %s %s", verb, r)
}

// pairs words a map of labels, or of amounts.
func pairs(labels *index.Value) string {
	var words []string
	for _, pair := range labels.Each() {
		words = append(words, pair.Key()+"="+pair.Text())
	}
	return strings.Join(words, ", ")
}

func texts(values []*index.Value, path ...string) (list []string) {
	for _, v := range values {
		list = append(list, v.Text(path...))
	}
	return list
}

func names(refs []index.Ref) (list []string) {
	for _, r := range refs {
		list = append(list, r.Name)
	}
	return list
}

// everywhere returns the objects of a kind, in every namespace.
func everywhere(g *graph.Graph, kind string) (refs []index.Ref) {
	if k := g.Index.Kind(kind); k != nil {
		for _, o := range g.Index.OfKind(k) {
			refs = append(refs, o.Ref)
		}
	}
	return refs
}
