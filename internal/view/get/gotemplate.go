package get

import (
	"encoding/base64"
	"strings"
	"text/template"
)

// A GoTemplate is a template in Go's syntax, with the function base64decode that oc adds.
type GoTemplate struct{ parsed *template.Template }

// ParseGoTemplate reads a template such as {{range .items}}{{.metadata.name}} {{end}}.
func ParseGoTemplate(text string) (*GoTemplate, error) {
	decode := func(encoded string) (string, error) {
		data, err := base64.StdEncoding.DecodeString(encoded)
		return string(data), err
	}
	parsed, err := template.New("output").Funcs(template.FuncMap{"base64decode": decode}).Parse(text)
	return &GoTemplate{parsed: parsed}, err
}

// Apply fills the template from data, which it may change.
func (t *GoTemplate) Apply(data any) (string, error) {
	var out strings.Builder
	err := t.parsed.Execute(&out, withGoNumbers(data))
	return out.String(), err
}
