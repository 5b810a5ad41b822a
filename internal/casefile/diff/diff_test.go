package diff_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/casefile"
	"inquest/internal/casefile/diff"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
	"inquest/internal/view/report"
)

func compare(t *testing.T, opts casefile.Options, before, after demo.Files) *diff.Diff {
	earlier, later := casefile.Together(Index(t, before), Index(t, after), opts)
	d, err := diff.Gathers(t.Context(), earlier, later)
	Must(t, err)
	return d
}

// changes gives the text of a diff between two YAML files, below its heading.
func changes(t *testing.T, opts casefile.Options, before, after string) string {
	var out strings.Builder
	d := compare(t, opts, demo.Files{"all.yaml": []byte(before)}, demo.Files{"all.yaml": []byte(after)})
	(&report.Page{Out: &out}).Diff(d)
	_, body, _ := strings.Cut(out.String(), "\n\n")
	return strings.TrimPrefix(body, "Configuration\n")
}

func oauth(metadata, spec string) string {
	return "apiVersion: config.openshift.io/v1\nkind: OAuth\nmetadata: {name: cluster" + metadata + "}\nspec: " + spec + "\n"
}

func machineConfig(mode int, content string) string {
	const layout = `apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata: {name: own}
spec: {config: {storage: {files: [{path: /etc/own.conf, mode: %d, contents: {source: "data:,%s"}}]}}}
`
	return fmt.Sprintf(layout, mode, url.PathEscape(content))
}

func TestConfiguration(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{
			name:   "bookkeeping is no change",
			before: oauth(`, resourceVersion: "1", generation: 1`, "{a: 1}"),
			after:  oauth(`, resourceVersion: "9", generation: 4`, "{a: 1}") + "status: {b: 2}\n",
			want:   "No changes.\n",
		},
		{
			name:   "an insertion shifts no other item",
			before: oauth("", "{providers: [{name: b, type: LDAP}]}"),
			after:  oauth("", "{providers: [{name: a}, {name: b, type: GitHub}]}"),
			want: "  oauth/cluster changed\n    spec.providers[a].name: (none) → a\n" +
				"    spec.providers[b].type: LDAP → GitHub\n",
		},
		{
			name:   "a file is compared by its lines",
			before: machineConfig(0o644, "a\nb\n"),
			after:  machineConfig(0o644, "a\nc\n"),
			want:   "  mc/own changed\n    file /etc/own.conf:\n      @@ -1,2 +1,2 @@\n       a\n      -b\n      +c\n",
		},
		{
			name:   "a kind that was not collected is not removed",
			before: oauth("", "{}") + "---\n" + machineConfig(0o644, "a"),
			after:  oauth("", "{}"),
			want:   "No changes.\n\nNot compared, as one side lacks the data: MachineConfig\n",
		},
	} {
		Equal(t, c.name, changes(t, casefile.Options{}, c.before, c.after), c.want)
	}
}

func faults(findings []*diagnose.Finding) (rules []string) {
	for _, f := range findings {
		if f.Severity != diagnose.Info {
			rules = append(rules, f.Rule)
		}
	}
	return rules
}

func TestFindings(t *testing.T) {
	healthy, cluster := demo.New(0, "4.12.2").Files(), demo.New(0, "4.12.2")
	cluster.Degrade("dns", 2, "DNSDegraded", "no replica answers")
	broken, fault := cluster.Files(), []string{"operator-degraded"}

	Equal(t, "new", faults(compare(t, casefile.Options{}, healthy, broken).New), fault)
	Equal(t, "gone", faults(compare(t, casefile.Options{}, broken, healthy).Gone), fault)
	same := compare(t, casefile.Options{}, broken, broken)
	Equal(t, "lasting", faults(same.Lasting), fault)
	Equal(t, "new or gone", len(same.New)+len(same.Gone), 0)

	partial := compare(t, casefile.Options{}, broken, demo.Files{"oauth.yaml": []byte(oauth("", "{}"))})
	Equal(t, "gone, where the later gather has no operators", len(partial.Gone), 0)
	Equal(t, "not compared", partial.NotCompared[0], "earlier findings")
}
