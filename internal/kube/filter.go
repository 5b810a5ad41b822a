package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"inquest/index"
)

// A Filter chooses among the objects of a kind. What is not set stands for any.
type Filter struct {
	Namespace, Name, NamePrefix string
	Labels                      labels.Selector
	Fields                      fields.Selector
}

// ParseFilter reads a label selector, such as "app=etcd,role in (a,b),!old", and a field selector, such as
// "status.phase!=Running". Either may be "".
func ParseFilter(labelSelector, fieldSelector string) (f Filter, err error) {
	if f.Labels, err = labels.Parse(labelSelector); err != nil {
		return f, fmt.Errorf("bad label selector %q: %w", labelSelector, err)
	}
	if f.Fields, err = fields.ParseSelector(fieldSelector); err != nil {
		return f, fmt.Errorf("bad field selector %q: %w", fieldSelector, err)
	}
	return f, nil
}

// Select returns the objects of a kind that pass f: by namespace and name, or for events by time.
func Select(ix *index.Index, kind *index.Kind, f Filter) ([]Item, error) {
	var objects []*index.Object
	for _, o := range ix.OfKind(kind) {
		elsewhere := f.Namespace != "" && kind.Namespaced && o.Namespace != f.Namespace
		if !elsewhere && (f.Name == "" || o.Name == f.Name) && strings.HasPrefix(o.Name, f.NamePrefix) {
			objects = append(objects, o)
		}
	}
	items, err := Decode(objects...)
	if err != nil {
		return nil, err
	}
	if err := f.checkFields(kind, items); err != nil {
		return nil, err
	}
	items = slices.DeleteFunc(items, func(it Item) bool { return !f.passes(it) })
	slices.SortStableFunc(items, func(a, b Item) int {
		if a.Event() == nil || b.Event() == nil {
			return 0
		}
		return cmp.Or(cmp.Compare(a.Event().End, b.Event().End), a.Event().Compare(b.Event()))
	})
	return items, nil
}

func (f Filter) passes(it Item) bool {
	if f.Labels != nil && !f.Labels.Matches(it.Labels()) {
		return false
	}
	return f.Fields == nil || f.Fields.Matches(fieldsOf{item: it})
}

// An UnknownFieldError is for a field selector's path that no object has. It is probably a slip, and with !=
// would select everything.
type UnknownFieldError struct{ Kind, Field string }

func (e *UnknownFieldError) Error() string {
	return fmt.Sprintf("no %s in the archive has the field %s", e.Kind, e.Field)
}

// optionalFields gives what the API server takes a field for, where an object leaves it out.
var optionalFields = map[string]string{
	"metadata.namespace": "", "spec.nodeName": "", "status.podIP": "", "status.nominatedNodeName": "",
	"involvedObject.namespace": "", "involvedObject.fieldPath": "", "reportingComponent": "",
	"involvedObject.uid": "", "involvedObject.apiVersion": "", "involvedObject.resourceVersion": "",
	"spec.unschedulable": "false", "spec.hostNetwork": "false", "status.successful": "0",
}

func (f Filter) checkFields(kind *index.Kind, items []Item) error {
	if f.Fields == nil || len(items) == 0 {
		return nil
	}
	for _, r := range f.Fields.Requirements() {
		if !slices.ContainsFunc(items, func(it Item) bool { return fieldsOf{item: it}.Has(r.Field) }) {
			return &UnknownFieldError{Kind: kind.Name, Field: r.Field}
		}
	}
	return nil
}

// fieldsOf offers a field selector every path of an object, not only the few that the API server does.
type fieldsOf struct{ item Item }

func (f fieldsOf) Has(path string) bool {
	_, optional := optionalFields[path]
	return optional || f.item.At(path) != nil
}

func (f fieldsOf) Get(path string) string {
	switch {
	case path == "source" && f.item.Kind == "Event":
		return cmp.Or(f.item.Text("source", "component"), f.item.Text("reportingComponent"))
	case path == "status.successful" && f.item.Kind == "Job":
		return cmp.Or(f.item.Text("status", "succeeded"), "0")
	}
	return cmp.Or(f.item.At(path).Text(), optionalFields[path])
}
