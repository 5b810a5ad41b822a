package show_test

import (
	"bytes"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/api/resource"

	"inquest/index"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

// A sample's files are read here with other parsers than the index's, so that the figures are checked against them.
type sample struct {
	t     *testing.T
	files demo.Files
	ix    *index.Index
}

func (s sample) matching(pattern string) (contents [][]byte) {
	re := regexp.MustCompile(pattern)
	for _, name := range s.files.Paths() {
		if re.MatchString(name) {
			contents = append(contents, s.files[name])
		}
	}
	return contents
}

func decodeEach[T any](s sample, pattern string) (values []T) {
	for _, content := range s.matching(pattern) {
		var v T
		Must(s.t, yaml.Unmarshal(content, &v))
		values = append(values, v)
	}
	if len(values) == 0 {
		s.t.Fatalf("no file matches %s", pattern)
	}
	return values
}

func TestFiguresAgreeWithTheSamplesFiles(t *testing.T) {
	for _, name := range []string{"aws-4.8", "metal-4.9", "gcp-4.18"} {
		t.Run(name, func(t *testing.T) {
			files := SampleFiles(t, name)
			s := sample{t: t, files: files, ix: Index(t, files)}
			s.checkEtcd()
			s.checkNextCertificate()
			s.checkNodeRequests()
			s.checkOperators()
			s.checkRoutes()
			s.checkAPI()
			for _, node := range rowsOf(t, s.ix, "rollout", "nodes") {
				Equal(t, "a healthy cluster's rollout", node["phase"], "Updated")
			}
			for _, node := range rowsOf(t, s.ix, "network", "subnets") {
				Equal(t, node["node"]+" has a /23", strings.HasSuffix(node["subnets"], "/23"), true)
			}
			Equal(t, "operators of the install", len(rowsOf(t, s.ix, "updates", "operators")), len(s.ix.Operators))
			kubelet := find(t, rowsOf(t, s.ix, "files", "files"), "path", "/etc/systemd/system/kubelet.service")
			Equal(t, "the kubelet's unit", kubelet["writtenBy"]+" "+kubelet["state"], "01-master-kubelet enabled")
		})
	}
}

func (s sample) checkEtcd() {
	var statuses []struct {
		Status struct {
			Header struct {
				Member uint64 `json:"member_id"`
			}
			Leader              uint64
			DBSize, DBSizeInUse float64
		}
	}
	Must(s.t, json.Unmarshal(s.matching("etcd_info/endpoint_status.json")[0], &statuses))
	members := valuesOf(s.t, s.ix, "etcd", "members")
	Equal(s.t, "members", len(members), 3)
	for _, e := range statuses {
		m := find(s.t, members, "id", any(fmt.Sprintf("%x", e.Status.Header.Member)))
		Equal(s.t, "a member", []any{m["size"], m["inUse"], m["role"] == "leader", m["health"]},
			[]any{e.Status.DBSize, e.Status.DBSizeInUse, e.Status.Leader == e.Status.Header.Member, "healthy"})
	}
	logs := bytes.Join(s.matching(`openshift-etcd/pods/etcd-[^/]+/etcd/etcd/logs/(current|previous).log$`), nil)
	applies := 0.0
	for _, row := range valuesOf(s.t, s.ix, "etcd", "slow") {
		applies += row["slowApplies"].(float64)
	}
	Equal(s.t, "slow applies", int(applies), bytes.Count(logs, []byte("apply request took too long")))
	terms := map[string]bool{}
	for _, found := range regexp.MustCompile(`(?:elected|changed|became) leader[^"]* at term (\d+)`).FindAllSubmatch(logs, -1) {
		terms[string(found[1])] = true
	}
	Equal(s.t, "elections", len(rowsOf(s.t, s.ix, "etcd", "elections")), len(terms))
}

func (s sample) checkNextCertificate() {
	type secrets struct {
		Items []struct{ Data map[string]string }
	}
	var ends []time.Time
	for _, list := range decodeEach[secrets](s, `/core/secrets.yaml$`) {
		for _, secret := range list.Items {
			text, _ := base64.StdEncoding.DecodeString(secret.Data["tls.crt"])
			if block, _ := pem.Decode(text); block != nil {
				c, err := x509.ParseCertificate(block.Bytes)
				Must(s.t, err)
				ends = append(ends, c.NotAfter)
			}
		}
	}
	next := index.TimeOf(slices.MinFunc(ends, time.Time.Compare))
	Equal(s.t, "the next expiry", valuesOf(s.t, s.ix, "certs", "certificates")[0]["expires"], any(next))
	Equal(s.t, "it is in the headline", strings.Contains(headline(s.t, s.ix, "certs"), next.String()), true)
	Equal(s.t, "public roots are kept apart", len(rowsOf(s.t, s.ix, "certs", "publicRoots")) > 100, true)
}

func (s sample) checkNodeRequests() {
	type containers []struct {
		Resources struct{ Requests map[string]string }
	}
	type pod struct {
		Spec struct {
			NodeName       string     `yaml:"nodeName"`
			InitContainers containers `yaml:"initContainers"`
			Containers     containers
		}
		Status struct{ Phase string }
	}
	millicores, pods := map[string]int64{}, map[string]int{}
	cpu := func(requests map[string]string) int64 {
		q, _ := resource.ParseQuantity(requests["cpu"])
		return q.MilliValue()
	}
	for _, p := range decodeEach[pod](s, `/namespaces/[^/]+/pods/[^/]+/[^/]+\.yaml$`) {
		if p.Status.Phase == "Succeeded" || p.Status.Phase == "Failed" {
			continue
		}
		var sum int64
		for _, c := range p.Spec.Containers {
			sum += cpu(c.Resources.Requests)
		}
		for _, c := range p.Spec.InitContainers {
			sum = max(sum, cpu(c.Resources.Requests))
		}
		millicores[p.Spec.NodeName] += sum
		pods[p.Spec.NodeName]++
	}
	nodes := valuesOf(s.t, s.ix, "nodes", "nodes")
	Equal(s.t, "nodes", len(nodes), 6)
	for _, n := range nodes {
		name := n["name"].(string)
		share := millicores[name] * 100 / int64(n["cpu"].(float64)*1000)
		Equal(s.t, name, []any{n["pods"], n["requestedCores"], n["cpuRequests"]},
			[]any{float64(pods[name]), float64(millicores[name]) / 1000, float64(share)})
	}
}

func (s sample) checkOperators() {
	var want []string
	for _, name := range s.files.Paths() {
		if strings.Contains(name, "/clusterserviceversions/") && !bytes.Contains(s.files[name], []byte("reason: Copied")) {
			want = append(want, strings.TrimSuffix(path.Base(name), ".yaml"))
		}
	}
	var got []string
	for _, op := range rowsOf(s.t, s.ix, "olm", "operators") {
		got = append(got, op["csv"])
		if op["name"] == "image-caching-operator" {
			Equal(s.t, "the failure", strings.Contains(op["problem"], "ownerReferences.apiVersion: Invalid value"), true)
			Equal(s.t, "its copies, channel and phase", op["copies"]+" "+op["channel"]+" "+op["phase"], "66 alpha Pending")
		}
	}
	Equal(s.t, "operators", got, want)
}

func (s sample) checkRoutes() {
	config := string(s.matching("/haproxy.config$")[0])
	routes := rowsOf(s.t, s.ix, "routes", "routes")
	Equal(s.t, "routes", len(routes), len(regexp.MustCompile(`(?m)^backend \w+:`).FindAllString(config, -1)))
	console := find(s.t, routes, "name", "console")
	servers := fmt.Sprint(strings.Count(config, "server pod:console-"))
	Equal(s.t, "the console", []string{console["ready"], console["servers"], console["problem"]}, []string{servers, servers, ""})
}

func (s sample) checkAPI() {
	removed := 0
	for _, content := range s.matching("/apirequestcounts/") {
		removed += bytes.Count(
			content,
			[]byte("\n  removedInRelease: "),
		) - bytes.Count(
			content,
			[]byte("\n  removedInRelease: \"1.26\""),
		) // gone in the 4.18 sample
	}
	Equal(s.t, "removed APIs", len(rowsOf(s.t, s.ix, "api", "removed")), removed)
}

var ocNodeRow = regexp.MustCompile(`(?m)^(\S+) +(Degraded|Unavailable|Progressing|Outdated|Completed|Excluded) +(\w+) +[\d?]`)

func TestRolloutAgreesWithOc(t *testing.T) {
	for _, name := range []string{"4.16-drain-blocked", "4.14-three-pools", "4.16-compact"} {
		status, err := os.ReadFile(SamplePath(t, "upgrades/"+name+".oc-status.txt"))
		Must(t, err)
		nodes := rowsOf(t, Dump(t, name), "rollout", "nodes")
		listed := ocNodeRow.FindAllStringSubmatch(string(status), -1)
		Equal(t, name+" lists nodes", len(listed) >= 3, true)
		for _, oc := range listed {
			n := find(t, nodes, "name", oc[1])
			if n["phase"] != "Unknown" { // oc takes a node without a config for pending
				Equal(t, oc[1], []any{n["phase"], n["degraded"] == "yes"}, []any{oc[3], oc[2] == "Degraded"})
			}
		}
	}
}
