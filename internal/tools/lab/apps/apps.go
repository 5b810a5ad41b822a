// Package apps holds the healthy applications, as templates of manifests whose names vary.
package apps

import (
	"bytes"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"text/template"

	"gopkg.in/yaml.v3"

	"inquest/internal/tools/lab/mutate"
)

//go:embed *.yaml parts.tmpl
var templates embed.FS

// A Shape is one of the applications.
type Shape struct {
	Name string
	// Reply is part of the front page, which comes only when every component has done its work.
	Reply string
	// Webhook is set where the application also has to admit new pods.
	Webhook bool
}

// Shapes are all the applications.
var Shapes = []Shape{
	{Name: "shop", Reply: "in stock"},
	{Name: "reports", Reply: "total "},
	{Name: "queue", Reply: "done"},
	{Name: "ledger", Reply: "booked"},
	{Name: "agents", Reply: "synced"},
	{Name: "site", Reply: "h1", Webhook: true},
}

// An App is a shape with names. Front is the Service and the workload that its users call.
type App struct {
	Shape
	Namespace, Front, API, Cache, DB, Worker, Hook string
	Label, Team, Password, Certificate, Key        string
	Port                                           int
	// Objects are in the order of their creation. The data of a Secret is not yet in base64.
	Objects []mutate.Object
}

// New makes an application whose namespace ends in number.
func New(r *rand.Rand, shape Shape, number int) (*App, error) {
	word := func(words string) string { return mutate.Choose(r, strings.Fields(words)...) }
	a := &App{
		Shape: shape,
		Namespace: fmt.Sprintf("%s-%s-%d", word("billing search orders media fleet claims travel retail portal booking"),
			word("prod stage dev qa eu us"), number),
		Front:    word("web frontend storefront console edge dashboard"),
		API:      word("api backend pricing inventory core quotes"),
		Cache:    word("cache redis sessions broker kv"),
		DB:       word("db postgres pg warehouse store"),
		Worker:   word("worker collector indexer scanner runner"),
		Hook:     word("guard policy-webhook admission warden"),
		Label:    word("app app.kubernetes.io/name component"),
		Team:     word("atlas falcon orion tiger maple"),
		Password: fmt.Sprintf("p%x", r.Uint64()),
		Port:     mutate.Choose(r, 3000, 5000, 8000, 8081, 8088, 9000, 9090),
	}
	if shape.Webhook {
		var err error
		if a.Certificate, a.Key, err = selfSigned(a.Hook + "." + a.Namespace + ".svc"); err != nil {
			return nil, err
		}
	}
	return a, a.render()
}

func (a *App) render() error {
	parsed, err := template.New("").Funcs(template.FuncMap{
		"of": func(versionAndKind string, name ...string) map[string]string {
			version, kind, _ := strings.Cut(versionAndKind, " ")
			return map[string]string{"Version": version, "Kind": kind, "Name": strings.Join(name, "")}
		},
		"label":  func(name string) string { return a.Label + ": " + name },
		"team":   func() string { return a.Team },
		"base64": func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) },
	}).ParseFS(templates, "parts.tmpl", a.Name+".yaml")
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := parsed.ExecuteTemplate(&text, a.Name+".yaml", a); err != nil {
		return err
	}
	for documents := yaml.NewDecoder(&text); ; {
		var object mutate.Object
		if err := documents.Decode(&object); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", a.Name, err)
		}
		a.Objects = append(a.Objects, object)
	}
}
