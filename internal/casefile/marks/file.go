package marks

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"inquest/index"
)

// Version is that of the marks which this release writes. A mark without one is of version 1:
// just {note, entry}, where the entry of a log line has an id of zeros.
const Version = 2

var kinds = []Kind{Entry, Finding, Evidence, Object, LogLine, FileLine}

// Read reads saved marks of any version up to this one: an array, or the "marks" of a write-up in JSON.
func Read(path string) ([]Mark, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	list, err := decode(text)
	if err != nil {
		return nil, fmt.Errorf("cannot read the marks in %s: %w", path, err)
	}
	return list, nil
}

func decode(text []byte) ([]Mark, error) {
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		var writeUp struct{ Marks json.RawMessage }
		if err := json.Unmarshal(text, &writeUp); err != nil {
			return nil, err
		}
		if writeUp.Marks == nil {
			return nil, errors.New(`it is neither an array of marks nor has a "marks" member`)
		}
		text = writeUp.Marks
	}
	// The versions are read first, as a later one may have changed the type of any other field.
	var versions []struct{ Version int }
	if err := json.Unmarshal(text, &versions); err != nil {
		return nil, fmt.Errorf("it is no JSON array of marks: %w", err)
	}
	for i, m := range versions {
		if m.Version > Version {
			return nil, fmt.Errorf("mark %d is of version %d, which needs a newer inquest", i+1, m.Version)
		}
	}
	var list []Mark
	if err := json.Unmarshal(text, &list); err != nil {
		return nil, err
	}
	for i := range list {
		m := &list[i]
		if m.Record.ID == "" {
			return nil, fmt.Errorf("mark %d has no entry with an id", i+1)
		}
		if m.Version < 2 {
			upgrade(m)
		}
		if !slices.Contains(kinds, m.Kind) {
			return nil, fmt.Errorf("mark %d is of the unknown kind %q", i+1, m.Kind)
		}
	}
	return list, nil
}

func upgrade(m *Mark) {
	m.Version, m.Kind = Version, Entry
	if m.Record.ID == index.ID(0).String() {
		m.Kind, m.Record.ID = LogLine, logLineID(&m.Record)
	}
}
