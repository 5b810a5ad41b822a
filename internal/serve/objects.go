package serve

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/casefile"
	"inquest/internal/kube"
	"inquest/internal/view/get"
)

// resourceVersion is that of every list, as nothing changes.
const resourceVersion = "1"

// stored returns the kind that holds the objects of the one requested.
func (s *server) stored(r *request) *index.Kind {
	if r.kind.FullName() == projects.FullName() {
		return s.Raw.Kind("namespaces")
	}
	return r.kind
}

func (s *server) get(r *request) error {
	kind := s.stored(r)
	o := s.Raw.Object(kind.Ref(r.namespace, r.name))
	if o == nil {
		s.warnOfGap(r)
		return casefile.NotFoundf("%s %q not found", r.kind.FullName(), r.name)
	}
	items, err := kube.Decode(o)
	if err != nil {
		return err
	}
	if !r.wantsTable() {
		return r.answer(r.object(items[0]))
	}
	table, err := s.table(r, items, document{})
	if err != nil {
		return err
	}
	return r.answer(table)
}

func (s *server) warnOfGap(r *request) {
	if note := casefile.NotCollected(s.Raw, s.stored(r), r.namespace); note != "" {
		r.warn(note)
	}
}

func (s *server) list(r *request) error {
	from, badToken := r.number("continue", 0)
	limit, badLimit := r.number("limit", 0)
	if err := cmp.Or(badToken, badLimit); err != nil {
		return err
	}
	if limit == 0 || r.flag("watch") {
		limit = 1 << 30
	}
	items, total, err := s.page(r, from, min(limit, 1<<30))
	if err != nil {
		return err
	}
	s.warnOfGap(r)
	if r.flag("watch") {
		return s.watch(r, items)
	}
	meta := document{"resourceVersion": resourceVersion}
	if next := from + len(items); next < total {
		meta["continue"] = strconv.Itoa(next)
	}
	if !r.wantsTable() {
		return r.answer(document{"kind": r.kind.Name + "List", "apiVersion": r.apiVersion(), "metadata": meta, "items": each(items, r.object)})
	}
	table, err := s.table(r, items, meta)
	if err != nil {
		return err
	}
	return r.answer(table)
}

// page returns some of the objects that pass the selectors, and how many do. Without selectors, it decodes only those.
func (s *server) page(r *request, from, limit int) (items []kube.Item, total int, err error) {
	filter, err := kube.ParseFilter(r.param("labelSelector"), r.param("fieldSelector"))
	if err != nil {
		return nil, 0, casefile.Invalidf("%v", err)
	}
	kind := s.stored(r)
	if filter.Labels.Empty() && filter.Fields.Empty() && r.name == "" {
		objects := slices.DeleteFunc(slices.Clone(s.Raw.OfKind(kind)), func(o *index.Object) bool { return r.namespace != "" && o.Namespace != r.namespace })
		items, err = kube.Decode(window(objects, from, limit)...)
		return items, len(objects), err
	}
	filter.Namespace, filter.Name = r.namespace, r.name
	items, err = kube.Select(s.Raw, kind, filter)
	if _, unknown := errors.AsType[*kube.UnknownFieldError](err); unknown {
		err = casefile.Invalidf("%v", err)
	}
	return window(items, from, limit), len(items), err
}

func window[T any](all []T, from, limit int) []T {
	rest := all[min(from, len(all)):]
	return rest[:min(limit, len(rest))]
}

// object gives an item under the kind and version that were asked for.
func (r *request) object(it kube.Item) document {
	object, ok := it.Interface().(document)
	if !ok {
		object = document{}
	}
	object["kind"], object["apiVersion"] = r.kind.Name, r.apiVersion()
	return object
}

func (r *request) wantsTable() bool { return strings.Contains(r.Header.Get("Accept"), "as=Table") }

func (s *server) table(r *request, items []kube.Item, meta document) (document, error) {
	usual, _, err := get.Rows(s.Raw, r.kind, items[:min(len(items), 1)], get.TableOptions{})
	header, cells, wideErr := get.Rows(s.Raw, r.kind, items, get.TableOptions{Wide: true})
	columns := each(header, func(heading string) document {
		column := document{"name": columnName(heading), "type": "string", "format": "", "priority": 0}
		if heading == "NAME" {
			column["format"] = "name"
		}
		if !slices.Contains(usual, heading) {
			column["priority"] = 1
		}
		return column
	})
	rows := make([]document, len(items))
	for i, it := range items {
		switch rows[i] = (document{"cells": cells[i]}); r.param("includeObject") {
		case "None":
		case "Object":
			rows[i]["object"] = r.object(it)
		default:
			rows[i]["object"] = document{"kind": "PartialObjectMetadata", "apiVersion": "meta.k8s.io/v1", "metadata": it.Get("metadata").Interface()}
		}
	}
	return document{"kind": "Table", "apiVersion": "meta.k8s.io/v1", "metadata": meta, "columnDefinitions": columns, "rows": rows}, cmp.Or(err, wideErr)
}

// columnName writes a heading as the API does, since clients look for Name and Age.
func columnName(heading string) string {
	first := min(len(heading), 1)
	return heading[:first] + strings.ToLower(heading[first:])
}

// watch sends what exists, unless the client has listed it, and then nothing.
func (s *server) watch(r *request, items []kube.Item) error {
	const longest = 24 * 60 * 60
	seconds, err := r.number("timeoutSeconds", longest)
	if err != nil {
		return err
	}
	if from := r.param("resourceVersion"); from != "" && from != "0" && !r.flag("sendInitialEvents") {
		items = nil
	}
	var events []document
	for _, it := range items {
		object := r.object(it)
		if r.wantsTable() {
			if object, err = s.table(r, []kube.Item{it}, document{}); err != nil {
				return err
			}
		}
		events = append(events, document{"type": "ADDED", "object": object})
	}
	if r.flag("sendInitialEvents") {
		meta := document{"resourceVersion": resourceVersion, "annotations": document{"k8s.io/initial-events-end": "true"}}
		events = append(events, document{"type": "BOOKMARK", "object": document{"kind": r.kind.Name, "apiVersion": r.apiVersion(), "metadata": meta}})
	}
	r.w.Header().Set("Content-Type", "application/json")
	for _, event := range events {
		_ = r.answer(event)
	}
	_ = http.NewResponseController(r.w).Flush() // it fails only where the client has gone
	ctx, cancel := context.WithTimeout(r.Context(), time.Duration(min(cmp.Or(seconds, longest), longest))*time.Second)
	defer cancel()
	<-ctx.Done()
	return nil
}
