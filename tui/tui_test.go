package tui

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"inquest/index"
	"inquest/internal/demo"
	"inquest/internal/testing/testkit"
)

type goldenScreen struct {
	scenario      string
	width, height int
	keys          []string
}

func (g goldenScreen) draw(t *testing.T) string {
	return driveScenario(t, g.scenario, g.width, g.height).press(g.keys...).screen()
}

var goldenScreens = map[string]goldenScreen{
	"findings": {scenario: "C", width: 100, height: 26},
	"timeline": {
		scenario: "C", width: 100, height: 26,
		keys: []string{"j", "2", "/", "operator:machine-config sev:warning since:-2h", "enter", "enter"},
	},
	"timeline-wide": {scenario: "A", width: 170, height: 36, keys: []string{"j", "2"}},
	"around":        {scenario: "node-not-ready", width: 80, height: 24, keys: []string{"a"}},
	"lanes":         {scenario: "drain-blocked", width: 100, height: 18, keys: []string{"j", "3"}},
	"objects":       {scenario: "C", width: 80, height: 24, keys: []string{"ctrl+p", "nodes", "enter"}},
	"logs":          {scenario: "D", width: 100, height: 24, keys: []string{"j", "l"}},
}

func TestGoldenScreens(t *testing.T) {
	for name, screen := range goldenScreens {
		testkit.Golden(t, "testdata/screens/"+name+".txt", screen.draw(t))
	}
}

func TestRootEvidenceIsOneKeyAwayAndBelowTheCause(t *testing.T) {
	for incident, want := range map[string][]string{
		"A": {"events.yaml", "message: Updated Secret/kube-controller-manager-client-cert-key"},
		"B": {"kube-scheduler.yaml", "0 nodes are failing on revision 1"},
		"C": {"97-master-generated-kubelet.yaml", "generated-by-controller-version"},
		"D": {"infrastructures/cluster.yaml", "apiServerURL"},
		"E": {"current.log", "SHOULD NOT HAPPEN"},
	} {
		driveScenario(t, incident, 80, 24).press("y").shows(want...)
		d := driveScenario(t, incident, 80, 24).press("enter")
		d.press(strings.Repeat("j", len(d.findings.causeRows())), "enter", "y").shows(want...)
	}
}

func TestFilterCompletesAndJumpsRestoreIt(t *testing.T) {
	d := driveScenario(t, "C", 120, 30).press("2", "/", "opera", "tab", "mchconf").chosen("").shows("▶ machine-config")
	d.press("tab", "sev:loud").
		shows("column 29").
		press("enter", "ctrl+w", "reason:Required*", "enter").
		chosen("Degraded=True").
		shows("1 of ")
	d.press("enter").
		shows("mc/97-master-generated-kubelet is named here").
		downTo("Created").
		press("enter").
		chosen("Created").
		shows("/ no filter")
	d.press("[").shows("/ operator:machine-config reason:Required*").press("]").chosen("Created")
	d.press("/", "zzz").shows("No entry matches").press("esc").chosen("Created")
}

func TestMovingThroughTheTimeline(t *testing.T) {
	d := driveScenario(
		t,
		"C",
		140,
		30,
	).press("2", "g", "w").
		chosen(" W ").
		press("e").
		chosen(" E ").
		press("G", "E").
		chosen(" E ")
	d.press("t", "05:23", "enter").chosen("05:23:00").press("T", "T").chosen("+0.00s").press("T", "z").shows(" 1h22m")
	d.press("/", "source:log unit:kubelet", "enter")
	all := len(d.timeline.entries())
	object := d.selection.object
	testkit.Equal(t, "o stays on the object", d.press("o").selection.object, object)
	testkit.Equal(t, "entries like this one", len(d.press("f").timeline.entries()), all)
	testkit.Equal(t, "entries unlike it", len(d.press("[", "F").timeline.entries()), 0)
}

func TestAChangedMessageIsADiff(t *testing.T) {
	driveScenario(t, "A", 170, 40).press("j", "2").
		shows("Degraded message changed", "  NodeControllerDegraded: All master", "+ ResourceSyncControllerDegraded:")
}

func TestViewsShareTheSelection(t *testing.T) {
	d := driveScenario(t, "node-not-ready", 120, 40)
	d.press("3").
		chosen("node/master-2").
		shows("is down for 55m").
		press("enter").
		shows("/ node:master-2").
		chosen("Ready=Unknown")
	d.press("4").shows("[node/master-2]").press("/", "nodestatusunk", "enter").chosen("reason: NodeStatusUnknown")
	d.press("5").
		shows("journal/kubelet on master-2").
		press("v", "v").
		chosen(" E ").
		press("v", "g", "/", "not found", "enter").
		chosen("ContainerStatus")
	d.press("L").
		shows("All logs, merged").
		press("tab", "/", "etcd-master-0", "enter", "enter").
		shows("etcd-master-0/etcd", "apply request")
	d.press("ctrl+p", "router-certs", "enter").shows("[secret/router-certs-default", "kind: Secret")
}

func TestStaleResultsAreDropped(t *testing.T) {
	d := driveScenario(t, "C", 120, 30).press("2")
	d.holding = true
	d.press("/", "e", "t", "c", "d")
	slices.Reverse(d.queue) // the newest finishes first
	d.settle()
	testkit.Equal(t, "the query whose result is shown", d.timeline.shown.query, "etcd")
}

func hostileCluster(t *testing.T) *index.Index {
	c := testkit.Scenario(t, "D", 0)
	text := "\x1b]0;title\a\x1b[2J\u009b31m\u202e tab\there 漢字テスト 👩‍👩‍👧 \r" + strings.Repeat("界x", 6500)
	c.Degrade("dns", 30, "Odd\x1b[5m", text)
	c.Log(c.AddPod("odd\x1b[1m", "漢字\a", "c\x1b", "n\x1b", c.Ago(9)), "E", c.Ago(5), text+"\xff")
	files := c.Files()
	files["bad\x1b[7m.yaml"] = []byte("a: b: c\n")
	return testkit.Index(t, files)
}

func TestDamageIsVisible(t *testing.T) {
	drive(t, hostileCluster(t), 80, 24).shows("DAMAGED").press("!").shows(`damaged: bad\x1b[7m.yaml:1`)
}

var ownStyles = regexp.MustCompile("\x1b\\[(0|1|2|7|1;4|3[1-6])m")

func TestRandomKeysNeverBreakTheScreen(t *testing.T) {
	t.Chdir(t.TempDir())
	keys := strings.Fields(
		"1 2 3 4 5 tab shift+tab j j k G g pgdown pgup left right enter enter enter esc esc / n N f F e E w W o O [ ] " +
			"ctrl+p a R s S D Y t z Z T y l L v r m M i x d p u U c ! ? q " +
			"down up backspace sev: -5m 漢 ctrl+s",
	)
	tiny := testkit.Index(t, demo.Files{"a.log": []byte("2023-01-01T00:00:00Z one line\n")})
	for seed, ix := range []*index.Index{hostileCluster(t), hostileCluster(t), tiny} {
		rng, d := rand.New(rand.NewPCG(uint64(seed), 0)), drive(t, ix, 80, 24)
		d.colour = seed == 0
		steps := 4000
		if testing.Short() {
			steps = 400
		}
		for step := range steps {
			switch n := rng.IntN(40); n {
			case 0:
				d.send(tea.WindowSizeMsg{Width: rng.IntN(260), Height: rng.IntN(72)})
			case 1:
				d.send(
					tea.MouseClickMsg{
						X:      rng.IntN(d.width + 1),
						Y:      rng.IntN(d.height + 1),
						Button: tea.MouseButton(1 + rng.IntN(5)),
					},
				)
			case 2:
				d.holding = !d.holding
			default:
				if key := keys[rng.IntN(len(keys))]; key != "/" ||
					d.prompt == nil { // a slash would let it save outside the folder
					d.press(key)
				}
			}
			frame := d.View().Content
			rows := strings.Split(ownStyles.ReplaceAllString(frame, ""), "\n")
			broken := slices.IndexFunc(rows, func(row string) bool {
				return ansi.StringWidth(row) > d.width ||
					strings.ContainsFunc(row, func(r rune) bool { return unicode.IsControl(r) || r == '\u202e' })
			})
			if broken >= 0 || len(rows) > max(d.height, 1) || !d.colour && strings.Contains(frame, "\x1b[3") {
				t.Fatalf(
					"seed %d, step %d, %dx%d: row %d is broken in %q",
					seed,
					step,
					d.width,
					d.height,
					broken,
					rows[max(broken, 0)],
				)
			}
		}
	}
}

func TestGoToRanksAnExactKindFirstAndFilesLast(t *testing.T) {
	d := driveScenario(t, "C", 100, 30)
	for typed, want := range map[string]string{
		"nodes": "▶ nodes (", "mcp": "▶ machineconfigpools.", "machineconfigpool worker": "▶ mcp/worker", "node master": "▶ node/master-",
		"etcd": "▶ co/etcd", "pod/etcd": "▶ pod/etcd-", "97-master": "▶ mc/97-master", "etcd.yaml": "/etcd.yaml",
	} {
		inOrder(t, d.press("ctrl+p", typed).screen(), "choose", want)
		d.press("esc")
	}
	d.press("ctrl+p", "nodes", "enter").shows("[4 Objects]").chosen("master-0")
}
