package index_test

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"inquest/index"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func smallCluster(t testing.TB) *index.Index {
	return Index(t, demo.Files{"timestamp": []byte("2023-01-02 00:30:00 +0000 UTC\n"), "all.yaml": []byte(`
{kind: List, items: [
 {apiVersion: v1, kind: Event, metadata: {name: a}, type: Warning, reason: Unhealthy, message: "A dial 10.0.0.1:6443 was refused", count: 25,
  involvedObject: {kind: Pod, namespace: openshift-etcd, name: etcd-m0}, source: {host: m0.example.com},
  firstTimestamp: "2023-01-01T23:00:00Z", lastTimestamp: "2023-01-02T00:20:00Z"},
 {apiVersion: v1, kind: Event, metadata: {name: b}, reason: NodeReady, message: B is ready at /etc/hosts, involvedObject: {kind: Node, name: w0}, lastTimestamp: "2023-01-02T00:10:00Z"},
 {apiVersion: v1, kind: Event, metadata: {name: c}, message: C, involvedObject: {apiVersion: operator.openshift.io/v1, kind: Network, name: cluster}, lastTimestamp: "2023-01-01T09:00:00Z"},
 {apiVersion: config.openshift.io/v1, kind: ClusterOperator, metadata: {name: etcd},
  status: {conditions: [{type: Degraded, status: "True", message: D, lastTransitionTime: "2023-01-02T00:25:00Z"}]}},
 {apiVersion: config.openshift.io/v1, kind: Network, metadata: {name: cluster}},
 {apiVersion: operator.openshift.io/v1, kind: Network, metadata: {name: cluster}},
 {apiVersion: v1, kind: Node, metadata: {name: w0, annotations: {machineconfiguration.openshift.io/currentConfig: rendered-worker-1}}}]}`)})
}

// queries gives the first letters of the messages that each query finds.
var queries = map[string]string{
	"":                                    "CABD",
	"ns:openshift-etcd*":                  "A",
	"ns:openshift":                        "",
	"kind:po,nodes":                       "AB",
	"KIND:CO":                             "D",
	"kind:network":                        "",
	"kind:networks.operator.openshift.io": "C",
	"name:etcd":                           "D",
	"name:*etcd*":                         "AD",
	"node:m0":                             "A",
	"operator:etcd":                       "AD",
	"pool:worker":                         "B",
	"source:event,operator":               "CABD",
	"-source:event":                       "D",
	"reason:unhealthy":                    "A",
	"sev:warning":                         "AD",
	"sev:error":                           "D",
	"count:>20":                           "A",
	"count:<=1":                           "CBD",
	"condition:Degraded":                  "D",
	"since:-15m":                          "AD",
	"since:00:15":                         "AD",
	"until:23:30":                         "CA",
	"until:2023-01-01T10:00":              "C",
	"since:2023-01-02T02:21:00+02:00":     "D",
	"around:00:10:30":                     "AB",
	"hmsg:6b23c0d5f3":                     "C",
	"REFUSED":                             "A",
	"nodeready":                           "B",
	"refused,ready":                       "AB",
	`"is ready"`:                          "B",
	`"ready is"`:                          "",
	`-"is ready" source:event`:            "CA",
	`/dial \d+\./`:                        "A",
	"~nhlthy":                             "A",
	"10.0.0.1:6443":                       "A",
	"/etc/hosts":                          "B",
	"dial*refused":                        "A",
}

func TestQueries(t *testing.T) {
	ix := smallCluster(t)
	for _, way := range []string{"plain", "prepared"} {
		for query, want := range queries {
			got := ""
			for _, e := range Filter(t, ix, query) {
				got += e.Message[:1]
			}
			Equal(t, way+" "+query, got, want)
		}
		ix.Prepare()
	}
}

func TestQueryMistakes(t *testing.T) {
	for query, want := range map[string]string{
		`é "open`: "column 3: this quote", "sev:loud": "column 5:", "a count:lots": "column 9:", "since:later": "column 7:", "ns:": "column 4: ns: needs a value",
		"/a(/": "column 2: bad regular expression", "/open": "column 1:", "source:event,evnt": "column 14:", "a -": "column 3:",
	} {
		if _, err := index.ParseQuery(query); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", query, err, want)
		}
	}
	for query, hints := range map[string]int{"opertor:etcd": 1, "10.0.0.1:6443 https://a x509:": 0} {
		q, err := index.ParseQuery(query)
		Must(t, err)
		Equal(t, "hints for "+query, len(q.Hints), hints)
	}
}

func FuzzQuery(f *testing.F) {
	for query := range queries {
		f.Add(query)
	}
	ix := smallCluster(f)
	f.Fuzz(func(t *testing.T, text string) {
		q, err := index.ParseQuery(text)
		if bad, ok := errors.AsType[*index.QueryError](err); ok && (bad.Column < 1 || bad.Column > utf8.RuneCountInString(text)+1) {
			t.Errorf("%q: %v", text, bad)
		} else if err == nil {
			_, err = ix.Filter(t.Context(), q)
			Must(t, err)
		}
		if q, err = index.ParseQuery(`reason:` + index.QuoteValue("x"+text)); err != nil || !ix.Matcher(q)(&index.Entry{Reason: "x" + text}) {
			t.Errorf("%q does not find itself when quoted: %v", text, err)
		}
	})
}
