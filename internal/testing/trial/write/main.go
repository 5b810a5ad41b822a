// Write puts the trials and the platform cases into folders, as OUT/SET/late/NAME with OUT/SET/answers.json, in the form of the
// shared lab. The sets are trials, platform and platform-old. Run it from the project's root:
//
//	go run ./internal/testing/trial/write OUT
//
// The samples are lightened but not thinned. Files that a case leaves alone are hard links, so an edit of one changes every case.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"inquest/internal/demo"
	"inquest/internal/testing/score"
	"inquest/internal/testing/trial"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: write OUT")
		os.Exit(2)
	}
	w := &writer{out: os.Args[1], samples: map[string]demo.Files{}, written: map[string]string{}, answers: map[string]map[string]answer{}}
	for _, step := range []func() error{w.checkUnused, w.writeTrials, w.writePlatform, w.writeAnswers} {
		if err := step(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

type answer struct {
	Cause string `json:"truth"`
	score.Truth
}

type writer struct {
	out     string
	samples map[string]demo.Files
	written map[string]string            // where a sample's file was first written, by the sample's name and its path
	answers map[string]map[string]answer // by set and case
}

// checkUnused refuses to write over earlier sets, whose files are linked to each other.
func (w *writer) checkUnused() error {
	for _, set := range []string{"trials", "platform", "platform-old"} {
		if _, err := os.Lstat(filepath.Join(w.out, set)); err == nil {
			return fmt.Errorf("%s exists; remove it first", filepath.Join(w.out, set))
		}
	}
	return nil
}

func (w *writer) sample(name string) (demo.Files, error) {
	if w.samples[name] == nil {
		files, err := trial.Unpack("../shared/samples/" + name + ".tar.xz")
		if err != nil {
			return nil, err
		}
		w.samples[name] = trial.Lighten(files)
	}
	return w.samples[name], nil
}

func (w *writer) writeTrials() error {
	paths, _ := filepath.Glob("testdata/trials/*/*.txtar")
	if len(paths) == 0 {
		return errors.New("there is no testdata/trials here; run from the project's root")
	}
	for _, path := range paths {
		fault, err := trial.Load(path)
		if err != nil {
			return err
		}
		sample, err := w.sample(fault.Sample)
		if err != nil {
			return err
		}
		files, err := fault.Apply(sample)
		if err != nil {
			return err
		}
		if err := w.writeCase("trials", fault.Name, fault.Sample, files, answer{fault.Cause, fault.Truth()}); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) writePlatform() error {
	sample, err := w.sample(trial.PlatformSample)
	if err != nil {
		return err
	}
	for _, c := range trial.PlatformCases {
		changed, err := trial.Unpack("../shared/cases/platform/" + c.Name + ".tar.xz")
		if err != nil {
			return err
		}
		fresh := trial.Overlay(sample, changed)
		old, err := c.Backdate(fresh)
		if err != nil {
			return err
		}
		for set, files := range map[string]demo.Files{"platform": fresh, "platform-old": old} {
			if err := w.writeCase(set, c.Name, trial.PlatformSample, files, answer{c.Cause, c.Truth()}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) writeCase(set, name, sample string, files demo.Files, a answer) error {
	if w.answers[set] == nil {
		w.answers[set] = map[string]answer{}
	}
	w.answers[set][name] = a
	for file, content := range files {
		path := filepath.Join(w.out, set, "late", name, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		original, inSample := w.samples[sample][file]
		unchanged, key := inSample && bytes.Equal(original, content), sample+"/"+file
		if unchanged && w.written[key] != "" {
			if err := os.Link(w.written[key], path); err != nil {
				return err
			}
			continue
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
		if unchanged {
			w.written[key] = path
		}
	}
	return nil
}

func (w *writer) writeAnswers() error {
	for set, answers := range w.answers {
		text, err := json.MarshalIndent(answers, "", " ")
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(w.out, set, "answers.json"), append(text, '\n'), 0o644); err != nil {
			return err
		}
	}
	return nil
}
