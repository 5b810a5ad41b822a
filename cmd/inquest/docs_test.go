package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"inquest/internal/analysis/diagnose"
	builtin "inquest/internal/analysis/rules"
	"inquest/internal/base/prose"
	. "inquest/internal/testing/testkit"
)

// runShell runs commands beside the archives that they name. Of the exit codes, only that of --fail-on is allowed.
func runShell(t *testing.T, script string) {
	for _, program := range []string{"bash", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			Missing(t, program)
		}
	}
	cmd := exec.CommandContext(t.Context(), "bash", "-ec", regexp.MustCompile(`(?m)--fail-on.*$`).ReplaceAllString(script, "$0 || [ $$? = 4 ]"))
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "XDG_CACHE_HOME="+t.TempDir())
	caseFiles(t, cmd.Dir)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v: %s\n%s", err, out[max(len(out)-600, 0):], script)
	}
}

func TestTheManualsCommandsRun(t *testing.T) {
	pages, err := filepath.Glob(InProject("docs/*.md"))
	Must(t, err)
	blocks := 0
	for _, page := range append(pages, InProject("README.md")) {
		text, err := os.ReadFile(page)
		Must(t, err)
		script := ""
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
			script, blocks = script+block[1], blocks+1
		}
		t.Run(filepath.Base(page), func(t *testing.T) { runShell(t, script) })
	}
	Equal(t, "the pages have shell examples", blocks > 8, true)
}

func TestEveryCommandHasExamplesThatRun(t *testing.T) {
	root := (&app{out: bufio.NewWriter(io.Discard)}).rootCommand()
	for _, cmd := range append(root.Commands(), root) {
		t.Run(cmd.Name(), func(t *testing.T) {
			Equal(t, "it has an example", strings.Contains(cmd.Example, "inquest "), true)
			runShell(t, cmd.Example)
		})
	}
}

func TestTheListOfRulesIsGenerated(t *testing.T) {
	paragraph := func(text string) string { return strings.Join(prose.Wrap(text, 120), "\n") + "\n" }
	page := "# Rules\n\n" + paragraph("This page is generated from the help that `inquest rules ID` prints.") + "\n" +
		paragraph("A finding is `critical` (broken now, or sure to break), `warning` (a real fault that takes nothing down) or `info` "+
			"(expected, harmless, or over). One that causes a critical finding is critical too. Its confidence is `certain`, `likely` or `possible`.")
	sorted := slices.SortedFunc(slices.Values(builtin.All()), func(a, b *diagnose.Rule) int { return strings.Compare(a.ID, b.ID) })
	page += "\n| rule | what it finds |\n|---|---|\n"
	for _, rule := range sorted {
		page += fmt.Sprintf("| [%s](#%[1]s) | %s |\n", rule.ID, rule.Summary)
	}
	for _, rule := range sorted {
		page += fmt.Sprintf("\n## %s\n\n%s\n%s", rule.ID,
			paragraph(rule.Summary+". **Looks for:** "+rule.LooksFor), paragraph("**Ignores:** "+rule.IgnoresText()))
	}
	Golden(t, "docs/rules.md", strings.ReplaceAll(page, "*.apps", "`*.apps`"))
}
