package serve_test

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"inquest/internal/casefile"
	"inquest/internal/serve"
	. "inquest/internal/testing/testkit"
)

type client struct {
	*http.Client
	url string
	tls *tls.Config
}

func listen(t *testing.T) (*casefile.Case, client) {
	t.Helper()
	c := casefile.New(Index(t, Scenario(t, "a", 0).Files()), casefile.Options{})
	server, err := serve.Listen(t.Context(), c)
	Must(t, err)
	t.Cleanup(func() { Must(t, server.Close()) })
	var config struct {
		Clusters []struct {
			Cluster struct {
				Server    string
				Authority []byte `json:"certificate-authority-data"`
			}
		}
		Users []struct{ User map[string][]byte }
	}
	Must(t, json.Unmarshal(server.Kubeconfig, &config))
	pair, err := tls.X509KeyPair(config.Users[0].User["client-certificate-data"], config.Users[0].User["client-key-data"])
	Must(t, err)
	settings := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{pair}}
	settings.RootCAs.AppendCertsFromPEM(config.Clusters[0].Cluster.Authority)
	return c, client{&http.Client{Transport: &http.Transport{TLSClientConfig: settings}}, config.Clusters[0].Cluster.Server, settings}
}

// send takes a line such as "GET /api", with a body or the type to accept.
func (c client) send(t *testing.T, line, body, accept string) (*http.Response, error) {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, c.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", accept)
	return c.Do(request)
}

// ask gives the status, the warning and the body.
func (c client) ask(t *testing.T, line, body, accept string) string {
	response, err := c.send(t, line, body, accept)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %s\n%s", response.StatusCode, response.Header.Get("Warning"), content)
}

func TestOnlyTheHolderOfTheKubeconfigIsAnswered(t *testing.T) {
	_, own := listen(t)
	_, other := listen(t)
	Equal(t, "it is on loopback", strings.HasPrefix(own.url, "https://127.0.0.1:"), true)
	Equal(t, "the holder", own.ask(t, "GET /healthz", "", ""), "200 \nok")
	for _, certificates := range [][]tls.Certificate{nil, other.tls.Certificates} {
		stranger := own
		stranger.Client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: own.tls.RootCAs, Certificates: certificates}}}
		if response, err := stranger.send(t, "GET /healthz", "", ""); err == nil {
			response.Body.Close()
			t.Errorf("a stranger got %s", response.Status)
		}
	}
}

func TestAnswers(t *testing.T) {
	_, c := listen(t)
	const pod, table = "/api/v1/namespaces/openshift-etcd/pods/etcd-master-0", "application/json;as=Table;v=v1;g=meta.k8s.io"
	const review = "POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
	for _, q := range []struct{ line, body, accept, status, holds string }{
		{"GET /api", "", "", "200", `"versions":["v1"]`},
		{"GET /apis", "", "", "200", `"groupVersion":"project.openshift.io/v1"`},
		{"GET /apis/apps/v1", "", "", "200", `"categories":["all"],"kind":"Deployment"`},
		{"GET " + pod, "", "", "200", `"name":"etcd-master-0"`},
		{"GET " + pod, "", table, "200", `"cells":["etcd-master-0","1/1","Running"`},
		{"GET /apis/project.openshift.io/v1/projects/openshift-etcd", "", "", "200", `"kind":"Project"`},
		{"GET /api/v1/namespaces/shop/secrets", "", "", "200", "no list of secrets in namespace shop was collected"},
		{"GET /api/v1/nodes?limit=2&continue=2", "", "", "200", `"continue":"4"`},
		{"GET /api/v1/nodes?continue=99999", "", "", "200", `"items":[]`},
		{"GET " + pod + "/log?timestamps=true&limitBytes=4", "", "", "200", "\n2023"},
		{"GET " + pod + "/log?container=none", "", "", "404", "containers with a log"},
		{"GET " + pod + "/log?tailLines=few", "", "", "400", "tailLines"},
		{"GET " + pod + "/exec", "", "", "405", "read-only"},
		{"GET " + pod + "x", "", "", "404", `"kind":"Status"`},
		{"GET /api/v1/pods?labelSelector=a+in+(", "", "", "400", "bad label selector"},
		{"GET /api/v1/pods?fieldSelector=spec.nodName!=a", "", "", "400", "spec.nodName"},
		{"GET /apis/example.com/v1/queues", "", "", "404", "the cluster may have had it"},
		{"GET /apis/apps/v9", "", "", "404", `"kind":"Status"`},
		{"GET /", "", "", "404", `"kind":"Status"`},
		{"DELETE " + pod, "", "", "405", "read-only"},
		{"PATCH " + pod, "{}", "", "405", "read-only"},
		{review, `{"spec": {"resourceAttributes": {"verb": "list"}}}`, "", "200", `"allowed":true`},
		{review, "k8s\x00\x12\x0a\x12\x08\x0a\x06\x12\x04edit", "", "200", `"allowed":false`},
		{review, "k8s\x00\x12\x7f", "", "400", "no verb"},
	} {
		if got := c.ask(t, q.line, q.body, q.accept); !strings.HasPrefix(got, q.status) || !strings.Contains(got, q.holds) {
			t.Errorf("%s: want %s and %s, got %.300s", q.line, q.status, q.holds, got)
		}
	}
}

func TestAWatchGivesWhatExistsAndThenItsBookmark(t *testing.T) {
	gather, c := listen(t)
	response, err := c.send(t, "GET /api/v1/nodes?watch=true&sendInitialEvents=true&resourceVersion=1", "", "")
	Must(t, err)
	defer response.Body.Close()
	lines, added := bufio.NewScanner(response.Body), 0
	for lines.Scan() && strings.Contains(lines.Text(), `"ADDED"`) {
		added++
	}
	Equal(t, "nodes", added, len(gather.Nodes))
	Equal(t, "the bookmark", strings.Contains(lines.Text(), "initial-events-end"), true)
}

func TestFiftyClientsAtOnce(t *testing.T) {
	_, alone := listen(t)
	_, shared := listen(t)
	lines := []string{"GET /apis", "GET /api/v1/pods", "GET /api/v1/events?fieldSelector=type=Warning", "GET /apis/config.openshift.io/v1/clusteroperators",
		"GET /api/v1/namespaces/openshift-etcd/pods/etcd-master-0/log"}
	var clients sync.WaitGroup
	for i := range 50 {
		line, accept := lines[i%len(lines)], []string{"", "as=Table"}[i%2]
		clients.Go(func() {
			if got := shared.ask(t, line, "", accept); !strings.HasPrefix(got, "200") || got != alone.ask(t, line, "", accept) {
				t.Errorf("%s: %.200s", line, got)
			}
		})
	}
	clients.Wait()
}
