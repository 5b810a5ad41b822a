package shell_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"inquest/index"
	"inquest/internal/analysis/shell"
	. "inquest/internal/testing/testkit"
)

func TestAValueStaysOneWord(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no sh")
	}
	hostile := rapid.StringOfN(rapid.RuneFrom([]rune("a'\"\\$`(){};&|<>*?~#! \n%=")), 0, 12, -1)
	for seed := range 100 {
		name := hostile.Example(seed)
		out, err := exec.Command("sh", "-c", shell.Command(`printf '[%%s]' %s node/%s %s`, name, name, index.RefTo("Pod", name+"n", name))).Output()
		Must(t, err)
		Equal(t, "the words", string(out), "["+name+"][node/"+name+"][pod/"+name+"][-n]["+name+"n]")
	}
	Equal(t, "a value is no flag", shell.Command("oc get %s", []string{"a", "--server=b"}), "oc get a ' --server=b'")
}

var (
	program      = regexp.MustCompile(`(?:^|[ :(])(?:oc|inquest|journalctl|crictl|openssl|openshift-install) [a-z%-]`)
	quotedValue  = regexp.MustCompile(`^(?:[^']*'[^'%]*')*[^']*'[^']*%`)
	openToAValue = regexp.MustCompile(program.String() + `(?:[^.]|\.\S)*%|(?:^|[ :])oc %`)
)

// textOf gives a sum of strings with %s for each part that is no literal or named constant of the analysis.
func textOf(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.BasicLit:
		return strings.Trim(e.Value, "\"`")
	case *ast.BinaryExpr:
		return textOf(e.X) + textOf(e.Y)
	case *ast.SelectorExpr:
		if e.Sel.Name == "MCONamespace" {
			return "constant"
		}
	}
	return "%s"
}

// The scenarios do not reach every piece of advice, so the source is read too.
func TestEveryCommandWithAValueIsBuiltHere(t *testing.T) {
	built, files := 0, token.NewFileSet()
	check := func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.CallExpr:
			if f, ok := n.Fun.(*ast.SelectorExpr); ok && f.Sel.Name == "Command" && len(n.Args) > 0 && program.MatchString(textOf(n.Args[0])) {
				if built++; quotedValue.MatchString(textOf(n.Args[0])) {
					t.Errorf("%s: a value within quotes", files.Position(n.Pos()))
				}
				return false
			}
		case *ast.BasicLit, *ast.BinaryExpr:
			if text := textOf(n.(ast.Expr)); openToAValue.MatchString(text) {
				t.Errorf("%s: use shell.Command for %q", files.Position(n.Pos()), text)
				return false
			}
		}
		return true
	}
	for _, folder := range []string{"../diagnose", "../rules", "../cause"} {
		Must(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(files, path, nil, 0)
			if err == nil {
				ast.Inspect(file, check)
			}
			return err
		}))
	}
	Equal(t, "the commands were found", built > 50, true)
}
