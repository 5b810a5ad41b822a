package cause

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
)

var (
	namedPair   = match.MustCompile(`[a-z][a-z0-9.-]*(?:[/:][a-z][a-z0-9.-]*[a-z0-9])+`)
	namedKind   = match.MustCompile(`Kind=(\w+)\)? \\*"?([a-z0-9-]*)/([a-z0-9.:-]+[a-z0-9])`)
	namedWithin = match.MustCompile(`\b([a-z]+)/([a-z0-9.-]+) (?:namespace[= ]|-n )([a-z0-9-]+)`)
	namedInFull = match.MustCompile(`\b([a-zA-Z]+)/([a-z0-9-]+)/([a-z0-9.-]*[a-z0-9])(?:/(\d+)\b)?`)
	namedField  = match.MustCompile(`\bspec(?:\.[a-zA-Z]\w*)+`)
	namedKey    = match.MustCompile(`(?i)\b(annotation|label) \\*"?([a-z0-9.-]+/[\w.-]*\w)`)
)

// objectsNamed returns the objects that an error names as NAMESPACE/NAME or KIND/NAME, and that a person may edit.
func (in *Investigator) objectsNamed(text string) (refs []index.Ref) {
	if !strings.ContainsAny(text, "/:") {
		return nil
	}
	for _, found := range namedKind.FindAllStringSubmatch(text, 4) {
		if kind := in.Index.Kind(found[1]); kind != nil {
			refs = append(refs, kind.Ref(found[2], found[3]))
		}
	}
	for _, found := range namedWithin.FindAllStringSubmatch(text, 4) {
		if kind := in.Index.Kind(found[1]); kind != nil {
			refs = append(refs, kind.Ref(found[3], found[2]))
		}
	}
	for _, found := range namedPair.FindAllString(text, 24) {
		parts := strings.FieldsFunc(found, func(r rune) bool { return r == '/' || r == ':' })
		for i, name := range parts[1:] {
			if kind := in.Index.Kind(parts[i]); kind != nil && !kind.Namespaced && kind.Name != "ClusterOperator" && kind.Name != "Node" {
				refs = append(refs, kind.Ref("", name))
			}
			// A controller names its files after the objects that they are made from.
			for _, r := range slices.Concat(in.byName()[[2]string{parts[i], name}], in.byName()[[2]string{parts[i], strings.TrimSuffix(name, path.Ext(name))}]) {
				if (!in.isManaged(r) || r.Group == olmGroup) && !slices.Contains(refs, r) {
					refs = append(refs, r)
				}
			}
		}
	}
	return slices.DeleteFunc(refs, func(r index.Ref) bool { return in.Object(r) == nil || NamesAnother(in.Index, text, r) })
}

// NamesAnother reports whether an error gives the name of r as KIND/NAMESPACE/NAME, and the kind is not that of r.
func NamesAnother(ix *index.Index, text string, r index.Ref) bool {
	return slices.ContainsFunc(namedInFull.FindAllStringSubmatch(text, 4), func(found []string) bool {
		kind := ix.Kind(found[1])
		return kind != nil && kind.Name != r.Kind && kind.Name != "Namespace" && found[2] == r.Namespace && found[3] == r.Name
	})
}

// named proposes the objects that the errors name, and the fields, labels and annotations that they ask for.
func named(q *inquiry) {
	for _, c := range q.complaints {
		objects := c.named
		for _, r := range objects {
			if r != q.object && r.Name != q.holder.Namespace && (r.Namespace != q.holder.Namespace || q.holder.Name == "") {
				q.suspect(q.whole(r), Quoted, 0.85*c.weight, "the error names it").Signals[0].Origin = c.Origin
			}
		}
		scrapePools(q, c)
		if q.holder.Name == "" {
			namedAndAbsent(q, c)
		}
		if len(objects) == 0 && q.holder.Name == "" {
			objects = slices.DeleteFunc(slices.Clone(q.reads), func(r index.Ref) bool { return q.nearness[r] <= afar })
			for _, field := range namedField.FindAllString(c.Text, 4) {
				for _, r := range objects {
					if steps := q.read(r).at(field); steps != nil {
						q.suspect(q.field(r, steps), Quoted, 0.9*c.weight, "the error names this field").Signals[0].Origin = c.Origin
					}
				}
			}
			continue
		}
		for _, r := range objects {
			for _, field := range namedField.FindAllString(c.Text, 4) {
				q.suspect(q.fieldAt(r, nil, strings.Split(field, ".")...), Violates, 0.7*c.weight, "the error names this field").Signals[0].Origin = c.Origin
			}
			for _, found := range namedKey.FindAllStringSubmatch(c.Text, 4) {
				q.suspect(q.fieldAt(r, nil, "metadata", strings.ToLower(found[1])+"s", found[2]), Violates, 0.7*c.weight, "the error asks for it").Signals[0].Origin = c.Origin
			}
		}
	}
}

// scrapePools proposes the endpoint of a monitor that Prometheus names by its position, as in serviceMonitor/shop/web/0.
func scrapePools(q *inquiry, c complaint) {
	for _, found := range namedInFull.FindAllStringSubmatch(c.Text, 4) {
		for _, r := range c.named {
			endpoints := cmp.Or(q.Value(r).Get("spec", "endpoints"), q.Value(r).Get("spec", "podMetricsEndpoints")).Each()
			if found[4] != "" && r.Namespace == found[2] && r.Name == found[3] && atoi(found[4]) < len(endpoints) {
				q.suspect(q.fieldOf(r, endpoints[atoi(found[4])]), Quoted, c.weight, "the error names this endpoint").Signals[0].Origin = c.Origin
			}
		}
	}
}

func namedAndAbsent(q *inquiry, c complaint) {
	for _, edge := range q.NeedsIn(q.object, c.Note) {
		if edge.To.Kind != "Service" && edge.To.Kind != "Route" && edge.To.Kind != "Pod" && q.HealthAt(edge).State == graph.Missing {
			q.suspect(q.whole(edge.To), Missing, 0.7*c.weight, "it does not exist")
		}
	}
}

// objectsByName lists the objects that have no owner by namespace and name.
func objectsByName(ix *index.Index) map[[2]string][]index.Ref {
	byName := map[[2]string][]index.Ref{}
	for _, kind := range ix.StateKinds() {
		for _, o := range ix.OfKind(kind) {
			if o.Owner == nil && !graph.IsWorkload(o.Ref) &&
				!slices.Contains([]string{"Pod", "Endpoints", "ServiceAccount", "Lease", "PackageManifest"}, o.Kind) {
				byName[[2]string{o.Namespace, o.Name}] = append(byName[[2]string{o.Namespace, o.Name}], o.Ref)
			}
		}
	}
	return byName
}
