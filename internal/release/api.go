package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

const module = "inquest/"

// publicPackages are in the order in which they import each other.
var publicPackages = []string{"archive", "index", "tui"}

// An api holds, by package, Go source that declares all that is exported, and nothing else. Unlike the compiler's
// export data, source can be read by any later Go, and by a reviewer.
type api map[string]string

func recordAPI(checkout, folder string) error {
	declared, err := apiOf(checkout)
	if err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o755); err != nil {
		return err
	}
	for name, source := range declared {
		if err := os.WriteFile(filepath.Join(folder, name+".txt"), []byte(source), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func readAPI(folder string) (api, error) {
	recorded := api{}
	for _, name := range publicPackages {
		source, err := os.ReadFile(filepath.Join(folder, name+".txt"))
		if err != nil {
			return nil, err
		}
		recorded[name] = string(source)
	}
	return recorded, nil
}

func apiOf(checkout string) (api, error) {
	var paths []string
	for _, name := range publicPackages {
		paths = append(paths, module+name)
	}
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: checkout}
	loaded, err := packages.Load(config, paths...)
	if err != nil {
		return nil, err
	}
	declared := api{}
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, p.Errors[0]
		}
		if declared[p.Name], err = declarations(p.Types); err != nil {
			return nil, fmt.Errorf("%s: %w", p.PkgPath, err)
		}
	}
	return declared, nil
}

// A stub is the source of one package's declarations, while it is written.
type stub struct {
	strings.Builder
	pkg     *types.Package
	imports map[string]bool
}

// declarations writes an alias of an internal type, such as index.Value, as a type of the package itself. apidiff
// then compares its methods, which it would skip in another package, and the internal type is free to move.
func declarations(pkg *types.Package) (string, error) {
	s := &stub{pkg: pkg, imports: map[string]bool{}}
	aliases := map[*types.TypeName]string{}
	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			s.constant(object)
		case *types.TypeName:
			named, ok := types.Unalias(object.Type()).(*types.Named)
			if object.IsAlias() && (!ok || !isInternal(named.Obj().Pkg())) {
				fmt.Fprintln(s, types.ObjectString(object, s.qualify))
				continue
			}
			if object.IsAlias() {
				aliases[named.Obj()] = name
			}
			s.namedType(name, named)
		default:
			fmt.Fprintln(s, types.ObjectString(object, s.qualify))
		}
	}
	body := s.String()
	for internal, alias := range aliases {
		body = regexp.MustCompile(`\b`+internal.Pkg().Name()+`\.`+internal.Name()+`\b`).ReplaceAllString(body, alias)
	}
	head := "package " + pkg.Name() + "\n"
	for _, path := range slices.Sorted(maps.Keys(s.imports)) {
		head += fmt.Sprintf("import %q\n", path)
	}
	source, err := format.Source([]byte(head + body))
	return string(source), err
}

func isInternal(pkg *types.Package) bool {
	return pkg != nil && strings.Contains(pkg.Path(), "/internal/")
}

// qualify imports no internal package, so an API that shows one of their types without an alias does not compile.
func (s *stub) qualify(other *types.Package) string {
	if other == s.pkg {
		return ""
	}
	if !isInternal(other) {
		s.imports[other.Path()] = true
	}
	return other.Name()
}

func (s *stub) text(t types.Type) string { return types.TypeString(t, s.qualify) }

func (s *stub) constant(c *types.Const) {
	kind := s.text(c.Type())
	if strings.HasPrefix(kind, "untyped ") {
		kind = ""
	}
	fmt.Fprintf(s, "const %s %s = %s\n", c.Name(), kind, c.Val().ExactString())
}

func (s *stub) namedType(name string, t *types.Named) {
	fields, isStruct := t.Underlying().(*types.Struct)
	if isStruct {
		fmt.Fprintf(s, "type %s struct {\n", name)
		s.fields(fields)
		if !types.Comparable(t) {
			fmt.Fprintln(s, "_ [0]func() // not comparable")
		}
		fmt.Fprintln(s, "}")
	} else {
		fmt.Fprintf(s, "type %s %s\n", name, s.text(t.Underlying()))
	}
	ofValue := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		path := method.Index()
		promotedInStub := len(path) > 1 && fields.Field(path[0]).Exported()
		if !method.Obj().Exported() || promotedInStub {
			continue
		}
		receiver := "*" + name
		if ofValue.Lookup(nil, method.Obj().Name()) != nil {
			receiver = name
		}
		signature := strings.TrimPrefix(s.text(method.Type()), "func")
		fmt.Fprintf(s, "func (%s) %s%s\n", receiver, method.Obj().Name(), signature)
	}
}

// fields writes the exported fields, and those that an unexported embedded struct promotes.
func (s *stub) fields(t *types.Struct) {
	for field := range t.Fields() {
		switch {
		case field.Exported() && field.Embedded():
			fmt.Fprintln(s, s.text(field.Type()))
		case field.Exported():
			fmt.Fprintln(s, field.Name(), s.text(field.Type()))
		case field.Embedded():
			inner := field.Type().Underlying()
			if pointer, ok := inner.(*types.Pointer); ok {
				inner = pointer.Elem().Underlying()
			}
			if promoted, ok := inner.(*types.Struct); ok {
				s.fields(promoted)
			}
		}
	}
}

// standardLibrary asks the go command, as a test built with -trimpath does not know its GOROOT.
var standardLibrary = importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
	file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(file)))
})

// compiled holds type-checked stubs by path, and lets each import the earlier ones.
type compiled map[string]*types.Package

func (c compiled) Import(path string) (*types.Package, error) {
	if pkg := c[path]; pkg != nil {
		return pkg, nil
	}
	return standardLibrary.Import(path)
}

func (a api) compile() (compiled, error) {
	files, result := token.NewFileSet(), compiled{}
	config := types.Config{Importer: result, IgnoreFuncBodies: true}
	for _, name := range publicPackages {
		file, err := parser.ParseFile(files, name, a[name], 0)
		if err != nil {
			return nil, err
		}
		if result[module+name], err = config.Check(module+name, files, []*ast.File{file}, nil); err != nil {
			return nil, fmt.Errorf("the API names a type that its users cannot: %w", err)
		}
	}
	return result, nil
}

// breaks lists the changes from released to current that are more than additions.
func breaks(released, current api) ([]string, error) {
	before, beforeErr := released.compile()
	after, afterErr := current.compile()
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return nil, err
	}
	var messages []string
	for _, name := range publicPackages {
		for _, change := range apidiff.Changes(before[module+name], after[module+name]).Changes {
			if !change.Compatible {
				messages = append(messages, name+": "+change.Message)
			}
		}
	}
	return messages, nil
}
