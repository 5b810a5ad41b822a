package report_test

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"inquest/internal/analysis/diagnose"
	builtin "inquest/internal/analysis/rules"
	"inquest/internal/casefile"
	"inquest/internal/casefile/marks"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
	"inquest/internal/view/report"
	"inquest/internal/view/show"
)

func page(t *testing.T, files demo.Files) []byte {
	ix := Index(t, files)
	var out bytes.Buffer
	Must(t, report.Of(casefile.New(ix, casefile.Options{})).HTML(&out, builtin.Run(t.Context(), ix)))
	return out.Bytes()
}

const markup = `</script><img id=injected src=x onerror="document.title='owned'"> **[link](x)** ` + "`tick`"

func withMarkup(t *testing.T) *demo.Cluster {
	c := Scenario(t, "C", 0)
	c.Degrade("dns", 30, "Hostile", markup)
	return c
}

func TestReportInABrowser(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		Missing(t, "chromium")
	}
	args := []string{
		"--headless",
		"--disable-gpu",
		"--disable-quic",
		"--no-first-run",
		"--disable-background-networking",
		"--disable-component-update",
		"--disable-sync",
		"--user-data-dir=" + t.TempDir(),
		"--dump-dom",
		"file://" + File(t, "report.html", page(t, withMarkup(t).Files())) + "?q=injected+-event",
	}
	if os.Geteuid() == 0 { // Chromium's sandbox does not start as root
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, browser, args...).Output()
	Must(t, err)
	dom := string(out)
	_, rows, _ := strings.Cut(dom, `<tbody id="rows">`)
	rows, _, _ = strings.Cut(rows, "</tbody>")
	Equal(t, "rows that the filter leaves", strings.Count(rows, "<tr"), 2)
	Equal(t, "the markup is shown as text", strings.Contains(rows, "&lt;/script&gt;&lt;img id=injected"), true)
	Equal(
		t,
		"the markup became an element",
		strings.Contains(dom, "<img") || strings.Contains(dom, "<title>owned"),
		false,
	)
	for _, want := range []string{"97-master-generated-kubelet", `class="graph"`, `class="degraded"`, "default-src 'none'"} {
		Equal(t, "the page has "+want, strings.Contains(dom, want), true)
	}
}

func TestReportOfASampleIsSmallAndSaysWhatItLeavesOut(t *testing.T) {
	for _, name := range Samples {
		html := page(t, SampleFiles(t, name))
		t.Logf("%s: %d bytes", name, len(html))
		if len(html) > 5e6 || !bytes.Contains(html, []byte("left out")) {
			t.Error("too large, or silent about what it omits")
		}
	}
}

func TestTheFirstScreenHasTheCauseAndItsChain(t *testing.T) {
	c := casefile.New(Index(t, Scenario(t, "C", 0).Files()), casefile.Options{})
	d := c.Diagnose(t.Context())
	var out strings.Builder
	Must(t, report.Of(c).HTML(&out, d))
	top, folds, _ := strings.Cut(html.UnescapeString(out.String()), `<div class="folds">`)
	_, heading, _ := strings.Cut(top, "<h1>")
	heading, _, _ = strings.Cut(heading, "</h1>")
	Equal(t, "the heading names the root", strings.HasSuffix(heading, d.Findings[0].Title), true)
	links := 0
	for _, f := range d.Findings {
		for _, cause := range f.Causes {
			links++
			Equal(
				t,
				"the graph says why: "+cause.Why,
				cause.Why == "" || strings.Contains(top, cause.Confidence.String()+":</b> "+cause.Why),
				true,
			)
		}
	}
	Equal(t, "edges", strings.Count(top, "<path "), max(links, 2))
	Equal(t, "some detail is unfolded", strings.Contains(folds, " open>"), false)
	for _, topic := range show.Topics() {
		Equal(t, "the page has the topic "+topic.Name, strings.Contains(folds, `id="topic-`+topic.Name+`"`), true)
	}
}

func TestThousandsOfFindingsMakeAShortPageAndWriteUp(t *testing.T) {
	r := report.Of(casefile.New(Index(t, demo.New(0, "4.14.8").Files()), casefile.Options{}))
	d := new(diagnose.Diagnosis)
	for i := range 50 {
		root := &diagnose.Finding{
			ID:       fmt.Sprint(i),
			Rule:     "rule-" + fmt.Sprint(i),
			Severity: diagnose.Warning,
			Title:    "root",
		}
		d.Findings = append(d.Findings, root)
		for n := range 100 {
			effect := &diagnose.Finding{
				ID: fmt.Sprint(i, "-", n), Severity: diagnose.Warning, Title: "effect", Depth: 1,
				Causes: []diagnose.Cause{{Finding: root}}, Next: []string{fmt.Sprint("step ", n)},
			}
			root.Effects, d.Findings = append(root.Effects, effect), append(d.Findings, effect)
		}
	}
	var page, notes strings.Builder
	Must(t, r.HTML(&page, d))
	Must(t, r.NotesMarkdown(&notes, d, nil))
	for _, want := range []string{"and 96 more findings", "5,010 more faults are not drawn", "Left out, to keep the page small"} {
		Equal(t, "the page says "+want, strings.Contains(page.String(), want), true)
	}
	for _, link := range regexp.MustCompile(`href="#(finding-[^"]+)"`).FindAllStringSubmatch(page.String(), -1) {
		Equal(t, link[1]+" leads somewhere", strings.Contains(page.String(), `id="`+link[1]+`"`), true)
	}
	Equal(t, "the write-up is short", strings.Count(notes.String(), "\n") < 100, true)
}

func TestMarkdownKeepsTheArchivesTextOutOfMarkup(t *testing.T) {
	c := casefile.New(Index(t, withMarkup(t).Files()), casefile.Options{})
	d := c.Diagnose(t.Context())
	notebook := marks.New(c, d.Findings, t.TempDir())
	notebook.Show([]marks.Mark{notebook.OfEntry(c.Operator("dns").Degraded().Entry)})
	var out strings.Builder
	Must(t, report.Of(c).NotesMarkdown(&out, d, notebook.All()))
	Equal(
		t,
		"the marked message is whole",
		strings.Contains(out.String(), "`` Degraded=True Hostile: "+markup+" ``\n"),
		true,
	)
	Equal(t, "its finding quotes it too", strings.Count(out.String(), "<img") > 1, true)
	outside := regexp.MustCompile("`` .*? ``|`[^`]*`").ReplaceAllString(out.String(), "")
	if strings.ContainsAny(outside, "<[`") {
		t.Errorf("markup outside code spans:\n%s", outside)
	}
}
