// Package serve answers a Kubernetes client from a case: a small, read-only API server. It gives objects as they are.
package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"inquest/index"
	"inquest/internal/casefile"
)

// A document is JSON whose shape is the API's to define.
type document = map[string]any

type server struct {
	*casefile.Case
	groups func() []*group
}

// Handler returns the API. It checks nobody's identity, which Listen does.
func Handler(c *casefile.Case) http.Handler {
	s := &server{Case: c}
	s.groups = sync.OnceValue(func() []*group { return groupsOf(c.Raw) })
	return s
}

// A request is one for a resource, as in /apis/GROUP/VERSION/namespaces/NAMESPACE/PLURAL/NAME/REST.
type request struct {
	*http.Request
	w                      http.ResponseWriter
	group, version, plural string
	namespace, name, rest  string
	kind                   *index.Kind
}

func (r *request) apiVersion() string { return strings.TrimPrefix(r.group+"/"+r.version, "/") }

func (r *request) param(name string) string { return r.URL.Query().Get(name) }

func (r *request) flag(name string) bool { return r.param(name) == "true" || r.param(name) == "1" }

// number returns a parameter, or absent without it.
func (r *request) number(name string, absent int) (int, error) {
	if r.param(name) == "" {
		return absent, nil
	}
	n, err := strconv.Atoi(r.param(name))
	if err != nil || n < 0 {
		return 0, casefile.Invalidf("%s must be a number of 0 or more, not %q", name, r.param(name))
	}
	return n, nil
}

func (r *request) warn(text string) {
	r.w.Header().Add("Warning", "299 - "+strconv.QuoteToASCII(text))
}

func (r *request) answer(body document) error {
	if r.w.Header().Get("Content-Type") == "" {
		r.w.Header().Set("Content-Type", "application/json")
	}
	_ = json.NewEncoder(r.w).Encode(body) // it fails only where the client has gone
	return nil
}

var errReadOnly = errors.New("a gather is read-only: it is a record of a cluster, and nothing in it can be changed or run")

func (s *server) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	r := &request{Request: req, w: w}
	err := s.route(r)
	if err == nil {
		return
	}
	code, reason := http.StatusUnprocessableEntity, "Damaged" // all else that fails is reading the archive
	switch {
	case errors.Is(err, errReadOnly):
		code, reason = http.StatusMethodNotAllowed, "MethodNotAllowed"
	case errors.Is(err, casefile.ErrNotFound):
		code, reason = http.StatusNotFound, "NotFound"
	case errors.Is(err, casefile.ErrInvalid):
		code, reason = http.StatusBadRequest, "BadRequest"
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = r.answer(document{"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code, "reason": reason, "message": err.Error()})
}

func (s *server) route(r *request) error {
	words := strings.Split(strings.Trim(r.URL.Path, "/"), "/")
	next := func() (word string) {
		if len(words) > 0 {
			word, words = words[0], words[1:]
		}
		return word
	}
	root := next()
	if root == "apis" {
		r.group = next()
	}
	r.version, r.plural, r.name = next(), next(), next()
	if r.plural == "namespaces" && len(words) > 0 && words[0] != "status" {
		r.namespace, r.plural, r.name = r.name, next(), next()
	}
	r.rest = strings.Join(words, "/")
	switch {
	case r.Method == http.MethodPost && reviews[r.plural] != nil:
		return reviews[r.plural](r)
	case r.Method != http.MethodGet:
		return errReadOnly
	case root == "version":
		return r.answer(versionOf(s.Raw))
	case root == "healthz" || root == "readyz" || root == "livez":
		_, err := fmt.Fprint(r.w, "ok")
		return err
	case root != "api" && root != "apis":
		return casefile.NotFoundf("a gather has nothing at %s", r.URL.Path)
	case r.plural == "":
		return s.discover(r, root)
	case r.group == "user.openshift.io" && r.name == "~":
		return r.answer(document{"kind": "User", "apiVersion": r.apiVersion(), "metadata": document{"name": userName}})
	}
	return s.resource(r)
}

func (s *server) resource(r *request) error {
	if r.kind = s.kindAt(r.group, r.plural); r.kind == nil {
		return casefile.NotFoundf("the archive has no kind %s; the cluster may have had it", strings.TrimSuffix(r.plural+"."+r.group, "."))
	}
	switch subresource, _, _ := strings.Cut(r.rest, "/"); {
	case r.name == "" || r.flag("watch"):
		return s.list(r)
	case r.rest == "" || r.rest == "status":
		return s.get(r)
	case r.kind.FullName() == "pods" && r.rest == "log":
		return s.podLog(r)
	case r.kind.FullName() == "nodes" && strings.HasPrefix(r.rest, "proxy/logs"):
		return s.journal(r)
	case subresource == "exec" || subresource == "attach" || subresource == "portforward":
		return errReadOnly
	}
	return casefile.NotFoundf("a gather has nothing at %s", r.URL.Path)
}
