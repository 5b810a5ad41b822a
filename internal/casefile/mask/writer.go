package mask

import (
	"bytes"
	"io"
)

// A Writer anonymises all that is written through it, so that no part of an output can be forgotten.
// It works on whole lines, and holds back the start of one until its end comes or Flush is called.
type Writer struct {
	Out io.Writer
	// Anonymizer may be nil, and may be set later.
	Anonymizer *Anonymizer

	pending []byte
	started bool
	page    *page // set where the output is an HTML page
}

func (w *Writer) Write(p []byte) (int, error) {
	if w.Anonymizer == nil {
		return w.Out.Write(p)
	}
	lines := bytes.LastIndexByte(p, '\n') + 1
	if lines > 0 {
		w.pending = append(w.pending, p[:lines]...)
		if err := w.Flush(); err != nil {
			return 0, err
		}
	}
	w.pending = append(w.pending, p[lines:]...)
	return len(p), nil
}

// Flush writes what was held back.
func (w *Writer) Flush() error {
	var out []byte
	for line := range bytes.Lines(w.pending) {
		out = append(out, w.anonymize(string(line))...)
	}
	w.pending = w.pending[:0]
	if len(out) == 0 {
		return nil
	}
	_, err := w.Out.Write(out)
	return err
}

func (w *Writer) anonymize(line string) string {
	if !w.started && opensPage(line) {
		w.page = new(page)
	}
	w.started = true
	if w.page != nil {
		return w.page.anonymize(w.Anonymizer, line)
	}
	return w.Anonymizer.Anonymize(line)
}

// Through returns fill with its output anonymised.
func (a *Anonymizer) Through(fill func(io.Writer) error) func(io.Writer) error {
	return func(out io.Writer) error {
		w := &Writer{Out: out, Anonymizer: a}
		if err := fill(w); err != nil {
			return err
		}
		return w.Flush()
	}
}
