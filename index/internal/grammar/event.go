package grammar

import (
	"strings"

	"inquest/index/internal/logline"
)

// A LoggedEvent is an event as its sender logged it.
type LoggedEvent struct {
	APIVersion, Kind, Namespace, Name string
	Type, Reason, Message             string
}

const (
	classicEvent    = "Event(v1.ObjectReference{"
	structuredEvent = `"Event occurred" `
)

// IsLoggedEvent is the quick test for ParseLoggedEvent.
func IsLoggedEvent(text string) bool {
	return strings.HasPrefix(text, classicEvent) || strings.HasPrefix(text, structuredEvent)
}

// ParseLoggedEvent reads the text of a log line that records an event.
func ParseLoggedEvent(text string) (e LoggedEvent, ok bool) {
	if strings.HasPrefix(text, structuredEvent) {
		e = LoggedEvent{
			APIVersion: logline.Field(text, "apiVersion"), Kind: logline.Field(text, "kind"), Name: logline.Field(text, "object"),
			Type: logline.Field(text, "type"), Reason: logline.Field(text, "reason"), Message: logline.Field(text, "message"),
		}
		if namespace, name, ok := strings.Cut(e.Name, "/"); ok {
			e.Namespace, e.Name = namespace, name
		}
		return e, e.Reason != ""
	}
	c := cursor(text)
	if !c.skip(classicEvent) {
		return e, false
	}
	for more := true; more; more = c.skip(", ") {
		key := c.word()
		c.skip(":")
		switch value := c.quoted(); key {
		case "Kind":
			e.Kind = value
		case "Namespace":
			e.Namespace = value
		case "Name":
			e.Name = value
		case "APIVersion":
			e.APIVersion = value
		}
	}
	if !c.skip("}): type: '") {
		return e, false
	}
	var rest string
	e.Type, rest, _ = strings.Cut(string(c), "' reason: '")
	e.Reason, e.Message, ok = strings.Cut(rest, "'")
	e.Message = strings.TrimPrefix(e.Message, " ")
	return e, ok
}

// A Write is an operator's report that it changed a resource, or failed to.
type Write struct {
	Verb                         string // create, update or delete
	Group, Kind, Namespace, Name string
	Failed                       bool
}

// ParseWrite reads messages such as "Updated Secret/a -n b because it changed".
func ParseWrite(message string) (w Write, ok bool) {
	c := cursor(strings.TrimPrefix(message, CombinedPrefix))
	w.Failed = c.skip("Failed to ")
	switch verb := c.word(); verb {
	case "Created", "Updated", "Deleted":
		w.Verb = strings.ToLower(verb[:len(verb)-1])
	case "create", "update", "delete":
		w.Verb = verb
	default:
		return w, false
	}
	c.skip(" ")
	target, rest, _ := strings.Cut(string(c), " ")
	target, _, _ = strings.Cut(target, "\n")
	kind, name, _ := strings.Cut(strings.TrimSuffix(target, ":"), "/")
	w.Kind, w.Group, _ = strings.Cut(kind, ".")
	w.Name, c = name, cursor(rest)
	if c.skip("-n ") {
		w.Namespace = c.word()
	}
	return w, w.Name != "" && w.Kind != "" && w.Kind[0] >= 'A' && w.Kind[0] <= 'Z'
}

// A RevisionMove is a node's step from one static pod revision to another.
type RevisionMove struct {
	Node     string
	From, To int
	Arrived  bool
}

// ParseRevisionMove reads NodeTargetRevisionChanged and NodeCurrentRevisionChanged messages.
func ParseRevisionMove(message string) (m RevisionMove, ok bool) {
	c := cursor(message)
	m.Arrived = c.skip("Updated node ")
	if !m.Arrived && !c.skip("Updating node ") {
		return m, false
	}
	m.Node = c.name()
	c.skip(" from revision ")
	m.From = c.number()
	c.skip(" to ")
	m.To = c.number()
	return m, m.To > 0
}

// ParseNewRevision reads `new revision 7 triggered by "why"`.
func ParseNewRevision(message string) (revision int, why string, ok bool) {
	c := cursor(message)
	if !c.skip("new revision ") {
		return 0, "", false
	}
	revision = c.number()
	c.skip(" triggered by ")
	return revision, c.quoted(), revision > 0
}
