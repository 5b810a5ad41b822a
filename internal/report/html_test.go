package report_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"inquest/internal/casefile"
	builtin "inquest/internal/diagnose/rules"
	"inquest/internal/report"
	"inquest/internal/synth"
	. "inquest/internal/testkit"
)

func page(t *testing.T, files synth.Files) []byte {
	ix := Index(t, files)
	var out bytes.Buffer
	Must(t, report.Of(casefile.New(ix, casefile.Options{})).HTML(&out, builtin.Run(t.Context(), ix)))
	return out.Bytes()
}

const markup = `</script><img id=injected src=x onerror="document.title='owned'"> **[link](x)** ` + "`tick`"

func withMarkup(t *testing.T) *synth.Cluster {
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
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--user-data-dir=" + t.TempDir(), "--dump-dom", "file://" + File(t, "report.html", page(t, withMarkup(t).Files())) + "?q=injected+-event",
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
	Equal(t, "the markup became an element", strings.Contains(dom, "<img") || strings.Contains(dom, "<title>owned"), false)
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
