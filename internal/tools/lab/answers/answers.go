// Package answers reads and writes what is true of a folder of gathers: early/NAME, late/NAME and answers.json.
package answers

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"inquest/internal/testing/score"
)

// Moments are the folders of gathers, in the order of their taking.
var Moments = []string{"early", "late"}

// A Case is what is known of one namespace.
type Case struct {
	Summary   string `json:"truth"`
	ChangedBy string `json:"changedBy,omitempty"`
	score.Truth
	// Change is the kind of the harmful change, or "two faults".
	Change string `json:"change,omitempty"`
	// CreatedBroken is set where the application never worked. If two fields disagree, nothing then shows which is wrong.
	CreatedBroken bool   `json:"createdBroken,omitempty"`
	App           string `json:"app,omitempty"`
	// Symptom is what the lab's own check saw before the late gather.
	Symptom string `json:"symptom,omitempty"`
	Level   string `json:"level,omitempty"`
	Audit   bool   `json:"audit,omitempty"`
	Edits   []Edit `json:"edits,omitempty"`
}

// An Edit is one change, harmful or not.
type Edit struct {
	Change   string    `json:"change"`
	Object   string    `json:"object"`
	Path     string    `json:"path,omitempty"`
	Was      string    `json:"was,omitempty"`
	Now      string    `json:"now,omitempty"`
	By       string    `json:"by"`
	Manager  string    `json:"manager"`
	At       time.Time `json:"at"`
	Harmless bool      `json:"harmless"`
}

// A Set holds cases by name.
type Set map[string]Case

// Read reads the answers of a folder.
func Read(folder string) (set Set, err error) {
	path := filepath.Join(folder, "answers.json")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &set); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return set, nil
}

// Write replaces the answers of a folder in one step, so that a run may be stopped at any time.
func (s Set) Write(folder string) error {
	text, err := json.MarshalIndent(s, "", " ")
	if err != nil {
		return err
	}
	path := filepath.Join(folder, "answers.json")
	if err := os.WriteFile(path+".new", append(text, '\n'), 0o644); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
