package custom

import (
	"bytes"
	_ "embed"
	"sync"

	"gopkg.in/yaml.v3"

	"inquest/internal/base/match"
)

//go:embed settings.yaml
var settingsFile []byte

// A row is what is known of one kind of object. settings.yaml says what its fields mean.
type row struct {
	Area, Kind, Made, Stock string
	Fields                  map[string]*knowledge
}

// knowledge is what is known of one field.
type knowledge struct {
	Stock, Where, Causes, Touches, Unsupported string

	once            sync.Once
	causes, touches *match.Regexp
}

// operatorFields are those of every operator's resource.
var operatorFields = map[string]*knowledge{
	"spec.unsupportedConfigOverrides": {Unsupported: "it overrides what the operator would set"},
	"spec.managementState":            {Stock: "Managed|Removed|Force", Unsupported: "the operator neither repairs nor updates what it runs"},
}

var table = sync.OnceValues(func() (rows []row, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(settingsFile))
	decoder.KnownFields(true)
	err = decoder.Decode(&rows)
	return rows, err
})

// anyValue is the Stock of a field whose first value varies from cluster to cluster.
const anyValue = "*"

// isWhole reports whether an expression, which may be empty, matches all of a text.
func isWhole(expression, text string) bool {
	compiled, known := wholes.Load(expression)
	if !known {
		compiled, _ = wholes.LoadOrStore(expression, match.MustCompile("^(?:"+expression+")$"))
	}
	return expression != "" && compiled.(*match.Regexp).MatchString(text)
}

var wholes sync.Map // the table's expressions, compiled

// A Bearing is how an error relates to a setting.
type Bearing int

// A setting that Causes an error is one of the few things that bring it about. One that Touches it may have a part in it.
const (
	None Bearing = iota
	Touches
	Causes
)

// BearingOn returns how the setting bears on a lower-case error.
func (s Setting) BearingOn(lower string) Bearing {
	k := s.known
	if k == nil {
		return None
	}
	k.once.Do(func() { k.causes, k.touches = match.MustCompile(k.Causes), match.MustCompile(k.Touches) })
	switch {
	case k.Causes != "" && k.causes.MatchString(lower):
		return Causes
	case k.Touches != "" && k.touches.MatchString(lower):
		return Touches
	}
	return None
}
