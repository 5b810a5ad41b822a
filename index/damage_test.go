package index_test

import (
	"fmt"
	"strings"
	"testing"

	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func item(n int) string {
	return fmt.Sprintf(
		"- apiVersion: v1\n  kind: Event\n  message: m%d\n  metadata:\n    creationTimestamp: \"2023-01-01T00:00:0%[1]dZ\"\n    name: e%[1]d\n",
		n,
	)
}

func jsonItem(n int) string {
	return fmt.Sprintf("  {\n    \"kind\": \"Event\",\n    \"message\": \"m%d\",\n    \"metadata\": {\"name\": \"e%[1]d\"}\n  }", n)
}

func TestDamageCostsOnlyTheDamagedPart(t *testing.T) {
	const head, foot = "apiVersion: v1\nitems:\n", "kind: EventList\n"
	jsonList := "{\"items\": [\n" + jsonItem(1) + ",\n" + jsonItem(2) + ",\n" + jsonItem(3) + "\n], \"kind\": \"List\"}\n"
	for name, c := range map[string]struct {
		content, kept, problem string
	}{
		"a bad item":                    {head + item(1) + strings.Replace(item(2), "m2", `"open`, 1) + item(3) + foot, "m1 m3", "f.yaml:1"},
		"binary in an item":             {head + item(1) + strings.Replace(item(2), "m2", "m\x00\x01", 1) + item(3) + foot, "m1 m3", "f.yaml:11: not valid YAML"},
		"garbage between":               {head + item(1) + "error: connection reset\nby peer\n" + item(3) + foot, "m1 m3", "f.yaml:9: not valid YAML"},
		"garbage at the end":            {head + item(1) + item(2) + foot + "\x01\x02 ]] garbage\n", "m1 m2", "f.yaml:16:"},
		"cut at the start":              {item(1)[20:] + item(2) + item(3) + foot, "m2 m3", "f.yaml:1: not valid YAML: the start"},
		"lists in a list":               {head + "- kind: List\n  items:\n  " + strings.ReplaceAll(item(1)+item(2), "\n", "\n  ") + "\n" + foot, "m1 m2", ""},
		"text after an indented object": {head + item(1) + foot + "---\n  kind: Event\nmessage: m2\n", "m1", "not valid YAML"},
		"cut in an item":                {head + item(1) + item(2)[:40], "m1", "f.yaml:11: cut short"},
		"cut between items":             {head + item(1) + item(2), "m1 m2", "f.yaml:14: cut short"},
		"a bad JSON item":               {strings.Replace(jsonList, `"m2",`, `"m2 {`, 1), "m1 m3", "f.yaml:9: not valid JSON"},
		"cut JSON":                      {jsonList[:len(jsonList)-50], "m1 m2", "cut short"},
		"an object too large":           {head + item(1) + strings.Replace(item(2), "m2", strings.Repeat("x", 65<<20), 1) + item(3) + foot, "m1 m3", "f.yaml:9: larger than the limit"},
		"items without kinds":           {head + strings.ReplaceAll(item(1)+item(2), "  kind: Event\n", "") + foot, "m1 m2", ""},
		"shared anchors":                {head + strings.Replace(item(1), "m1", "&a m1", 1) + strings.Replace(item(2), "m2", "*a", 1) + foot, "m1 m1", ""},
		"null items":                    {head + item(1) + foot + "---\napiVersion: v1\nitems: null\nkind: List\n", "m1", ""},
		"a captured prompt":             {"[me@host ~]$ oc get events -o json\nWarning: deprecated\n" + jsonList, "m1 m2 m3", ""},
		"an error in its place":         {head + item(1) + foot + "---\nerror: You must be logged in\n", "m1", "f.yaml:11: holds a message"},
		"kind first":                    {foot + head + item(1), "m1", ""},
	} {
		t.Run(name, func(t *testing.T) {
			ix := Index(t, demo.Files{"f.yaml": []byte(c.content)})
			var kept, problems []string
			for _, o := range ix.Objects("Event") {
				v, err := o.Decode()
				Must(t, err)
				kept = append(kept, v.Text("message"))
			}
			for _, p := range ix.Problems {
				problems = append(problems, p.String()+": "+p.Message)
			}
			Equal(t, "kept", strings.Join(kept, " "), c.kept)
			if all := strings.Join(problems, "\n"); ix.Damaged() != (c.problem != "") || !strings.Contains(all, c.problem) {
				t.Errorf("got problems %q, want %q", all, c.problem)
			}
		})
	}
}

func TestFilesOfOtherToolsAreNotDamage(t *testing.T) {
	ix := Index(t, demo.Files{
		"namespaces/a/core/events.yaml":          []byte("apiVersion: v1\nitems:\n" + item(1) + "kind: EventList\n"),
		"namespaces/a/plugin/settings.yaml":      []byte("retention: 7d\n"),
		"monitoring/prometheus/status/tsdb.json": []byte("upstream timed out\n"),
		"etcd_info/object_count.json":            []byte("{\n secrets: 12,\n"),
		"etcd_info/endpoint_health.json":         []byte("Error: unhealthy cluster\n"),
	})
	Equal(t, "problems", ix.Problems, nil)
}

func TestALongLineIsCutAndTheRestIsRead(t *testing.T) {
	const stamp = "2023-01-01T00:00:00Z "
	ix := Index(t, demo.Files{"a.log": []byte(stamp + "ok\n" + stamp + strings.Repeat("x", 3<<20) + "\n" + stamp + "ERROR after\n")})
	Equal(t, "the line of the problem", ix.Problems[0].Line, 2)
	Equal(t, "the line of the entry after it", Filter(t, ix, "after")[0].Origin.Line, 3)
}
