package show

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

var routesTopic = &Topic{
	Name:    "routes",
	Answers: "each Route's Service, ready endpoints and HAProxy backend",
	run:     showRoutes,
}

type route struct {
	about
	Namespace string   `show:"namespace"`
	Name      string   `show:"name"`
	Host      string   `show:"host,wide"`
	Services  []string `show:"services"`
	Ready     *int     `show:"ready"`
	NotReady  *int     `show:"notReady"`
	Servers   *int     `show:"servers"`
	Backend   string   `show:"backend"`
	Routers   []string `show:"admittedBy,wide"`
	Problem   string   `show:"problem"`
}

func showRoutes(p *pass) {
	backends, configs := readBackends(p)
	var rows []route
	for _, it := range p.items("routes.route.openshift.io") {
		row := routeOf(p, it)
		key := it.Namespace + ":" + it.Name
		if b, ok := backends[key]; ok {
			row.Backend, row.Servers = b.name, &b.servers
		} else if row.Problem == "" && slices.ContainsFunc(row.Routers, func(r string) bool { return configs[r] }) {
			row.Problem = "HAProxy has no backend for it"
		}
		delete(backends, key)
		rows = append(rows, row)
	}
	// The routers' configuration also tells of the Routes in namespaces that were not collected.
	for key, b := range backends {
		row := route{Backend: b.name, Servers: &b.servers}
		row.Namespace, row.Name, _ = strings.Cut(key, ":")
		row.about = about{object: index.RefTo("Route", row.Namespace, row.Name), origin: b.origin}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b route) int { return a.object.Compare(b.object) })
	var broken []string
	for i := range rows {
		row := &rows[i]
		if row.Problem == "" && row.Servers != nil && *row.Servers == 0 {
			row.Problem = "its backend has no server"
		}
		if row.Problem != "" {
			row.severity = index.Error
			broken = append(broken, row.object.String())
		}
	}
	table := addTable(p, "routes", "Routes", rows)
	switch {
	case len(rows) == 0 && !p.listed("routes.route.openshift.io"):
		table.Missing = "no Routes were collected"
		return
	case len(configs) == 0:
		table.Missing = "the routers' haproxy.config was not collected"
	}
	if len(broken) > 0 {
		p.say("%d of %s cannot serve: %s.", len(broken), prose.Count(len(rows), "Route"), prose.List(broken))
	} else {
		p.say("%s, and the archive shows no fault in any.", prose.Count(len(rows), "Route"))
	}
}

func routeOf(p *pass, it kube.Item) route {
	row := route{about: aboutObject(it.Object), Namespace: it.Namespace, Name: it.Name, Host: it.Text("spec", "host")}
	alternates := kube.Texts(it.Get("spec", "alternateBackends"), "name")
	row.Services = append([]string{it.Text("spec", "to", "name")}, alternates...)
	for _, ingress := range it.Each("status", "ingress") {
		if admitted := kube.Find(ingress.Get("conditions"), "type", "Admitted"); admitted.Bool("status") {
			row.Routers = append(row.Routers, ingress.Text("routerName"))
		} else {
			row.Problem = "not admitted: " + cmp.Or(admitted.Text("message"), admitted.Text("reason"))
		}
	}
	if len(row.Routers) > 0 {
		row.Problem = ""
	} else if row.Problem == "" && it.Get("status") != nil {
		row.Problem = "no router has admitted it"
	}

	port := it.Text("spec", "port", "targetPort")
	ready, notReady, known := map[string]bool{}, map[string]bool{}, false
	otherPorts := false
	for _, name := range row.Services {
		service := index.RefTo("Service", it.Namespace, name)
		if p.Object(service) == nil && p.Collected(p.Kind("services"), it.Namespace) {
			row.Problem = cmp.Or(row.Problem, service.Short()+" does not exist")
		}
		endpoints, found, err := kube.EndpointsOf(p.Index, service)
		p.check(err)
		known = known || found
		for _, e := range endpoints {
			switch {
			case port != "" && port != e.Port && port != e.PortName:
				otherPorts = true
			case e.Ready:
				ready[e.IP] = true
			default:
				notReady[e.IP] = true
			}
		}
	}
	if !known {
		return row
	}
	row.Ready, row.NotReady = new(len(ready)), new(len(notReady))
	if len(ready)+len(notReady) == 0 && otherPorts {
		row.Problem = cmp.Or(row.Problem, fmt.Sprintf("no endpoint has the port %s", port))
	} else if len(ready) == 0 {
		row.Problem = cmp.Or(row.Problem, "no endpoint is ready")
	}
	return row
}

// A backend is a Route in the routers' configuration.
type backend struct {
	name string
	// servers is the fewest that any router has for it.
	servers int
	origin  index.Origin
}

// readBackends returns the backends by "namespace:name", and the ingress controllers whose configuration is there.
func readBackends(p *pass) (backends map[string]backend, controllers map[string]bool) {
	backends, controllers = map[string]backend{}, map[string]bool{}
	for position, a := range p.Archives {
		for _, f := range a.Files {
			if path.Base(f.Path) != "haproxy.config" || f.Size == 0 {
				continue
			}
			text, err := io.ReadAll(f.Open())
			p.check(err)
			controllers[path.Base(path.Dir(path.Dir(f.Path)))] = true // it lies in CONTROLLER/POD/
			for _, b := range parseBackends(string(text), index.Origin{Archive: position, File: f.Path}) {
				_, key, _ := strings.Cut(b.name, ":")
				if known, seen := backends[key]; !seen || b.servers < known.servers {
					backends[key] = b
				}
			}
		}
		if len(controllers) > 0 { // those of another gather are of another time
			break
		}
	}
	return backends, controllers
}

func parseBackends(config string, origin index.Origin) (backends []backend) {
	inRoute := false
	for line := range strings.Lines(config) {
		origin.Line++
		words := strings.Fields(line)
		switch {
		case len(words) < 2:
		case words[0] == "backend":
			if inRoute = strings.Count(words[1], ":") == 2; inRoute {
				backends = append(backends, backend{name: words[1], origin: origin})
			}
		case words[0] == "server" && inRoute && !slices.Contains(words, "disabled"):
			backends[len(backends)-1].servers++
		}
	}
	return backends
}
