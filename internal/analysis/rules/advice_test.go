package rules_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"inquest/internal/analysis/rules"
	"inquest/internal/casefile/mask"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

// Each suggested command is run by a shell that has no programs, in an empty folder, which must stay empty.
func TestHostileNamesInAdviceStayText(t *testing.T) {
	sh, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("no sh")
	}
	names := regexp.MustCompile(`(master|worker)-\d\b|image-registry|generated-kubelet|config\.json|monitoring|rendered-\w+-|\bingress\b`)
	command := regexp.MustCompile(`: ((?:oc|inquest|journalctl|crictl) .*)`)
	hostile := 0
	for _, s := range demo.Scenarios() {
		files := s.Build(0).Files()
		for name, content := range files {
			files[name] = names.ReplaceAll(content, []byte("${0}$$(>A);>B;`>C`;token=d"))
		}
		for _, f := range rules.Run(t.Context(), Index(t, files)).Findings {
			for _, next := range f.Next {
				found := command.FindStringSubmatch(mask.New().Mask(next))
				if found == nil || !strings.Contains(found[1], ">A") {
					continue
				}
				hostile++
				run := exec.Command(sh, "-c", "oc() { :; }; inquest() { :; }; grep() { :; }; "+found[1])
				run.Dir, run.Env = t.TempDir(), []string{"PATH=/nowhere"}
				out, _ := run.CombinedOutput() // a fault shows in what it prints or leaves
				left, err := os.ReadDir(run.Dir)
				Must(t, err)
				if len(left) > 0 || len(out) > 0 {
					t.Errorf("%s: %s\nleft %v, and printed %s", s.Name, found[1], left, out)
				}
			}
		}
	}
	Equal(t, "commands with a hostile name", hostile > 20, true)
}
