package serve

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/casefile"
)

// A group has the kinds that are served in each of its versions. The first version is preferred.
type group struct {
	name     string
	versions []string
	kinds    map[string][]*index.Kind
}

// projects are made from Namespaces.
var projects = &index.Kind{Group: "project.openshift.io", Name: "Project", Plural: "projects"}

func groupsOf(ix *index.Index) (groups []*group) {
	kinds := slices.Clone(ix.Kinds())
	for _, k := range append([]*index.Kind{projects}, casefile.ServedFirst...) {
		if !slices.ContainsFunc(kinds, func(other *index.Kind) bool { return other.FullName() == k.FullName() }) {
			kinds = append(kinds, k)
		}
	}
	byName := map[string]*group{}
	for _, k := range kinds {
		if byName[k.Group] == nil {
			byName[k.Group] = &group{name: k.Group, kinds: map[string][]*index.Kind{}}
			groups = append(groups, byName[k.Group])
		}
		g, version := byName[k.Group], servedVersion(ix, k)
		if g.kinds[version] = append(g.kinds[version], k); !slices.Contains(g.versions, version) {
			g.versions = append(g.versions, version)
		}
	}
	for _, g := range groups {
		slices.SortFunc(g.versions, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(b, a)) })
	}
	slices.SortFunc(groups, func(a, b *group) int {
		return cmp.Or(priority(a.name)-priority(b.name), strings.Compare(a.name, b.name))
	})
	return groups
}

// priority orders groups as a cluster does. A client gives a bare name to the first group that has it.
func priority(group string) int {
	switch {
	case !strings.Contains(group, "."):
		return 0
	case strings.HasSuffix(group, ".k8s.io") && group != "metrics.k8s.io" || slices.ContainsFunc(casefile.ServedFirst, func(k *index.Kind) bool { return k.Group == group }):
		return 1
	case group == projects.Group || group == "operators.coreos.com":
		return 2
	case group == "config.openshift.io":
		return 3
	}
	return 4
}

// servedVersion is the one that the kind's objects were collected in.
func servedVersion(ix *index.Index, k *index.Kind) string {
	version := ""
	if objects := ix.OfKind(k); len(objects) > 0 && k.Group != "" {
		v, _ := objects[0].Decode() // a request for the object reports that
		_, version, _ = strings.Cut(v.Text("apiVersion"), "/")
	}
	return cmp.Or(version, "v1")
}

// kindAt ignores the version, as a gather has each object in one only.
func (s *server) kindAt(groupName, plural string) *index.Kind {
	for _, g := range s.groups() {
		for _, kinds := range g.kinds {
			if i := slices.IndexFunc(kinds, func(k *index.Kind) bool { return k.Plural == plural }); i >= 0 && g.name == groupName {
				return kinds[i]
			}
		}
	}
	return nil
}

const aggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"

var verbs = []string{"get", "list", "watch"}

func (s *server) discover(r *request, root string) error {
	groups := slices.DeleteFunc(
		slices.Clone(s.groups()),
		func(g *group) bool { return (g.name == "") != (root == "api") || r.group != "" && g.name != r.group },
	)
	switch {
	case len(groups) == 0 || r.version != "" && groups[0].kinds[r.version] == nil:
		return casefile.NotFoundf("a gather has nothing at %s", r.URL.Path)
	case r.version != "":
		return r.answer(
			document{"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": r.apiVersion(), "resources": each(groups[0].kinds[r.version], resourceOf)},
		)
	case r.group != "":
		return r.answer(groups[0].plain())
	case strings.Contains(r.Header.Get("Accept"), aggregated):
		r.w.Header().Set("Content-Type", aggregated)
		return r.answer(document{"kind": "APIGroupDiscoveryList", "apiVersion": "apidiscovery.k8s.io/v2", "items": each(groups, (*group).whole)})
	case root == "api":
		return r.answer(document{"kind": "APIVersions", "versions": groups[0].versions})
	}
	return r.answer(document{"kind": "APIGroupList", "apiVersion": "v1", "groups": each(groups, (*group).plain)})
}

func resourceOf(k *index.Kind) document {
	return document{
		"name": k.Plural, "singularName": strings.ToLower(k.Name), "kind": k.Name, "namespaced": k.Namespaced, "verbs": verbs,
		"shortNames": k.ShortNames, "categories": casefile.CategoriesOf(k),
	}
}

// plain is the group in the older form of discovery, and whole in the aggregated one.
func (g *group) plain() document {
	versions := each(g.versions, func(v string) document { return document{"groupVersion": g.name + "/" + v, "version": v} })
	return document{"kind": "APIGroup", "apiVersion": "v1", "name": g.name, "versions": versions, "preferredVersion": versions[0]}
}

func (g *group) whole() document {
	return document{"metadata": document{"name": g.name}, "versions": each(g.versions, func(version string) document {
		return document{"version": version, "freshness": "Current", "resources": each(g.kinds[version], func(k *index.Kind) document {
			return document{
				"resource": k.Plural, "singularResource": strings.ToLower(k.Name), "scope": map[bool]string{true: "Namespaced", false: "Cluster"}[k.Namespaced],
				"responseKind": document{"group": g.name, "version": version, "kind": k.Name}, "verbs": verbs,
				"shortNames": k.ShortNames, "categories": casefile.CategoriesOf(k),
			}
		})}
	})}
}

// versionOf takes the cluster's Kubernetes from a kubelet, a master's if there is one.
func versionOf(ix *index.Index) document {
	version := ""
	for _, n := range ix.Nodes {
		if v, err := n.Decode(); err == nil && (version == "" || n.IsMaster()) {
			version = v.Text("status", "nodeInfo", "kubeletVersion")
		}
	}
	version = cmp.Or(version, "v0.0.0-unknown")
	numbers := strings.Split(strings.TrimPrefix(version, "v")+".", ".")
	return document{"major": numbers[0], "minor": numbers[1], "gitVersion": version}
}

func each[T any](items []T, convert func(T) document) []document {
	converted := make([]document, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
