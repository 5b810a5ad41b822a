package index

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"inquest/archive"
	"inquest/index/internal/yamlscan"
	"inquest/internal/base/parallel"
)

// A textMasker takes credentials out of the text of an archive. Its methods are called concurrently.
type textMasker interface {
	// Mask masks a message or a log line. It is given the same texts many times.
	Mask(text string) string
	// MaskValue masks a scalar of an object. path leads from the object's root to it, and must not be kept.
	MaskValue(object Ref, path []*Value) string
}

// Redactions are the texts that hold a credential, and their masked forms.
type Redactions map[string]string

func (r Redactions) has(text string) bool {
	_, changes := r[text]
	return changes
}

// A maskedCopy makes the Index that Masked returns. It copies objects and logs, which have to
// know of the masker, and whatever leads to them. Of the entries, it copies only those that change.
type maskedCopy struct {
	masker  textMasker
	from    *Index
	mu      sync.Mutex // guards entries in onTimeline
	entries map[*Entry]*Entry
	objects map[*Object]*Object
	logs    map[*Log]*Log

	redactions Redactions
	// complete is set once the redactions have every text that changes.
	complete bool
}

func maskedIndex(from *Index, m textMasker, known Redactions) *Index {
	c := &maskedCopy{masker: m, from: from, entries: map[*Entry]*Entry{}, logs: map[*Log]*Log{}, redactions: known, complete: known != nil}
	if known == nil {
		c.redactions = Redactions{}
		c.maskMessages()
	}
	ix := new(*from)
	ix.masker, ix.Credentials, ix.redactions = m, nil, c.redactions
	c.copyTimeline(ix)
	c.copyObjects(ix)
	c.copyState(ix)
	c.copyNotes(ix)
	ix.Logs = converted(from.Logs, c.log)
	ix.logByFile = make(map[*archive.File]*Log, len(from.logByFile))
	for file, log := range from.logByFile {
		ix.logByFile[file] = c.log(log)
	}
	if known == nil {
		ix.Entries() // which may add to the redactions
		c.complete = true
	}
	ix.deferTables(c.events)
	return ix
}

// events copies the Event objects, some of whose entries are not on the timeline.
func (c *maskedCopy) events() []*Object {
	own := &maskedCopy{masker: c.masker, entries: map[*Entry]*Entry{}, redactions: Redactions{}}
	return converted(c.from.events(), func(event *Object) *Object {
		o := *event
		if o.masker, o.event = c.masker, c.onTimeline(o.event); o.event == event.event {
			o.event = own.entry(o.event)
		}
		return &o
	})
}

func converted[T any](items []T, convert func(T) T) []T {
	out := slices.Clone(items)
	for i, item := range out {
		out[i] = convert(item)
	}
	return out
}

// maskMessages masks the text of all entries, in parallel.
func (c *maskedCopy) maskMessages() {
	entries := c.from.Entries()
	changed := make([]Redactions, c.from.workers)
	for worker := range changed {
		changed[worker] = Redactions{}
	}
	parallel.Many(len(changed), len(entries), func(worker, i int) {
		c.note(entries[i].Reason, changed[worker])
		c.note(entries[i].Message, changed[worker])
	})
	for _, share := range changed {
		maps.Copy(c.redactions, share)
	}
}

// note adds text to changed if it holds a credential.
func (c *maskedCopy) note(text string, changed Redactions) {
	if changed.has(text) {
		return
	}
	if masked := c.masker.Mask(text); masked != text {
		changed[text] = masked
	}
}

func (c *maskedCopy) text(text string) string {
	if !c.complete {
		c.note(text, c.redactions)
	}
	if masked, changes := c.redactions[text]; changes {
		return masked
	}
	return text
}

func (c *maskedCopy) copyTimeline(ix *Index) {
	if len(c.redactions) > 0 {
		ix.timeline = ix.timeline.converted(c.onTimeline)
	}
	ix.Spans = converted(ix.Spans, func(s Span) Span {
		s.Reason = c.text(s.Reason)
		return s
	})
}

// onTimeline is entry for one whose texts have been seen. It is safe for concurrent use once the copy is made.
func (c *maskedCopy) onTimeline(e *Entry) *Entry {
	if e == nil || !c.redactions.has(e.Reason) && !c.redactions.has(e.Message) {
		return e
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entry(e)
}

func (c *maskedCopy) entry(e *Entry) *Entry {
	if masked, ok := c.entries[e]; ok || e == nil {
		return masked
	}
	reason, message := c.text(e.Reason), c.text(e.Message)
	if reason == e.Reason && message == e.Message {
		return e
	}
	masked := *e
	masked.Reason, masked.Message = reason, message
	if e.Source == SourceAudit { // its message has both, as a client chose them
		masked.Actor, masked.Object.Name = c.text(e.Actor), c.text(e.Object.Name)
	}
	c.entries[e] = &masked
	return &masked
}

func (c *maskedCopy) copyObjects(ix *Index) {
	count := 0
	for _, objects := range c.from.objects {
		count += len(objects)
	}
	c.objects = make(map[*Object]*Object, count)
	ix.objects = make(map[groupKind][]*Object, len(c.from.objects))
	for kind, objects := range c.from.objects {
		ix.objects[kind] = converted(objects, c.object)
	}
	kinds := map[*Kind]*Kind{}
	ix.kinds = converted(ix.kinds, func(k *Kind) *Kind {
		kinds[k] = new(*k)
		kinds[k].Definition = c.object(k.Definition)
		return kinds[k]
	})
	ix.byPlural = make(map[groupKind]*Kind, len(c.from.byPlural))
	for plural, k := range c.from.byPlural {
		ix.byPlural[plural] = kinds[k]
	}
}

func (c *maskedCopy) object(from *Object) *Object {
	if o, ok := c.objects[from]; ok || from == nil {
		return o
	}
	o := new(*from)
	o.masker = c.masker
	switch {
	case o.pod != nil:
		o.pod = c.pod(*o.pod, o)
	case o.certificate != nil:
		certificate := *o.certificate
		certificate.Object, certificate.Issued, certificate.Expired = o, c.entry(certificate.Issued), c.entry(certificate.Expired)
		o.certificate = &certificate
	}
	c.objects[from] = o
	return o
}

func (c *maskedCopy) pod(p Pod, o *Object) *Pod {
	state := func(s ContainerState) ContainerState {
		s.Reason, s.Message, s.Entry = c.text(s.Reason), c.text(s.Message), c.entry(s.Entry)
		return s
	}
	p.Object, p.Reason, p.Message, p.Unscheduled = o, c.text(p.Reason), c.text(p.Message), c.condition(p.Unscheduled)
	p.Containers = converted(p.Containers, func(container Container) Container {
		container.State, container.Last = state(container.State), state(container.Last)
		return container
	})
	return &p
}

func (c *maskedCopy) condition(from *Condition) *Condition {
	if from == nil {
		return nil
	}
	masked := *from
	masked.Reason, masked.Message, masked.Entry = c.text(from.Reason), c.text(from.Message), c.entry(from.Entry)
	return &masked
}

func (c *maskedCopy) copyState(ix *Index) {
	ix.Cluster.Object, ix.Cluster.Conditions = c.object(ix.Cluster.Object), converted(ix.Cluster.Conditions, c.condition)
	ix.Cluster.History = converted(ix.Cluster.History, func(u Update) Update {
		u.Entry = c.entry(u.Entry)
		return u
	})
	ix.Operators = converted(ix.Operators, func(from *Operator) *Operator {
		o := *from
		o.Object, o.Conditions = c.object(o.Object), converted(o.Conditions, c.condition)
		return &o
	})
	ix.Nodes = converted(ix.Nodes, func(from *Node) *Node {
		n := *from
		n.Object, n.Reason, n.Conditions = c.object(n.Object), c.text(n.Reason), converted(n.Conditions, c.condition)
		return &n
	})
	ix.Pools = converted(ix.Pools, func(from *Pool) *Pool {
		p := *from
		p.Object, p.Conditions = c.object(p.Object), converted(p.Conditions, c.condition)
		p.Nodes = converted(p.Nodes, func(n *Node) *Node { return ix.Node(n.Name) })
		return &p
	})
	ix.Pods = converted(ix.Pods, func(p *Pod) *Pod { return c.object(p.Object).pod })
	ix.Certificates = converted(ix.Certificates, func(from *Certificate) *Certificate {
		return c.object(from.Object).certificate
	})
	ix.Alerts = converted(ix.Alerts, func(from *Alert) *Alert {
		a := *from
		a.Message, a.Entry, a.Labels = c.text(a.Message), c.entry(a.Entry), make(map[string]string, len(from.Labels))
		a.Runbook = c.text(a.Runbook)
		for name, value := range from.Labels {
			a.Labels[name] = c.text(value)
		}
		return &a
	})
}

func (c *maskedCopy) copyNotes(ix *Index) {
	note := func(n Note) Note {
		n.Text = c.text(n.Text)
		return n
	}
	ix.Problems = converted(ix.Problems, func(p Problem) Problem {
		p.Message = c.text(p.Message)
		return p
	})
	ix.Archives = converted(ix.Archives, func(from *Archive) *Archive {
		a := *from
		a.GatherErrors, a.LastComplaint = converted(a.GatherErrors, note), note(a.LastComplaint)
		return &a
	})
	ix.Etcd.Alarms = converted(ix.Etcd.Alarms, note)
	ix.Etcd.MemberList = converted(ix.Etcd.MemberList, func(m EtcdMember) EtcdMember {
		m.URLs = converted(m.URLs, c.text)
		return m
	})
	ix.Etcd.Endpoints = converted(ix.Etcd.Endpoints, func(e EtcdEndpoint) EtcdEndpoint {
		e.URL, e.Error = c.text(e.URL), c.text(e.Error)
		if e.Unhealthy != nil {
			e.Unhealthy = new(note(*e.Unhealthy))
		}
		return e
	})
}

func (c *maskedCopy) log(from *Log) *Log {
	if log, ok := c.logs[from]; ok {
		return log
	}
	stream := converted(from.stream, func(file *Log) *Log {
		c.logs[file] = new(*file)
		return c.logs[file]
	})
	if c.logs[from] == nil {
		c.logs[from] = new(*from)
	}
	for _, log := range append(stream, c.logs[from]) {
		log.masker, log.stream = c.masker, stream
	}
	return c.logs[from]
}

// maskedValue returns the content of o as its masker has it, which is v itself where it holds no credential.
func maskedValue(o *Object, v *Value) *Value {
	if o.masker == nil {
		return v
	}
	return yamlscan.Rewrite(v, func(path []*Value) string { return o.masker.MaskValue(o.Ref, path) })
}

// MaskDocument masks a copy of an object in JSON, as an annotation holds one, field by field. Other text is masked as a message.
func MaskDocument(m textMasker, object Ref, text string) string {
	v, err := yamlscan.Parse(text, 1, nil)
	if err != nil || !v.IsMap() {
		return m.Mask(text)
	}
	masked := yamlscan.Rewrite(v, func(path []*Value) string { return m.MaskValue(object, path) })
	if masked == v {
		return m.Mask(text)
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(masked.Interface()) // what cannot be encoded is left out whole
	return out.String()
}

// maskedLine masks what the program wrote, and keeps what the runtime put before it.
func maskedLine(l Line) Line {
	if l.Log.masker == nil {
		return l
	}
	payload := l.Log.masker.Mask(l.Payload)
	envelope, verbatim := strings.CutSuffix(l.Raw, l.Payload)
	switch {
	case !verbatim: // a journal as JSON, whose other fields may hold a command line
		l.Raw = l.Log.masker.Mask(l.Raw)
	case payload != l.Payload:
		l.Raw = envelope + payload
	}
	l.Payload = payload
	return l
}

// maskedRequest masks the parts of a request that a client chooses freely.
func maskedRequest(r Request, m textMasker) Request {
	if m != nil {
		r.Resource, r.UserAgent, r.User = m.Mask(r.Resource), m.Mask(r.UserAgent), m.Mask(r.User)
		r.Impersonated, r.Object.Name, r.URI = m.Mask(r.Impersonated), m.Mask(r.Object.Name), m.Mask(r.URI)
	}
	return r
}
