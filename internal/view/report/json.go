package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
)

// A jsonWriter streams JSON, and stops at the first error.
type jsonWriter struct {
	w   io.Writer
	buf bytes.Buffer
	err error
}

func (j *jsonWriter) text(s string) {
	if j.err == nil {
		_, j.err = io.WriteString(j.w, s)
	}
}

// value writes v without a final newline, and without the given ending.
func (j *jsonWriter) value(v any, indent, without string) {
	if j.err != nil {
		return
	}
	j.buf.Reset()
	encoder := json.NewEncoder(&j.buf)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	j.err = encoder.Encode(v)
	if j.err == nil {
		_, j.err = j.w.Write(escapeControls(bytes.TrimSuffix(j.buf.Bytes(), []byte(without+"\n"))))
	}
}

// escapeControls escapes what JSON allows in a string but a terminal would obey.
func escapeControls(text []byte) []byte {
	isControl := func(r rune) bool { return r >= 0x7f && (r <= 0x9f || unicode.Is(unicode.Bidi_Control, r)) }
	if bytes.IndexFunc(text, isControl) < 0 {
		return text
	}
	var out []byte
	for _, r := range string(text) {
		if isControl(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = append(out, string(r)...)
		}
	}
	return out
}

// writeArray writes one item on each line, converting them as it goes.
func writeArray[T, U any](j *jsonWriter, items []T, convert func(T) U) {
	separator := "\n"
	j.text("[")
	for i := 0; i < len(items) && j.err == nil; i++ {
		j.text(separator)
		j.value(convert(items[i]), "", "")
		separator = ",\n"
	}
	j.text("\n]")
}

// WriteJSON writes v, whose text is already masked if it needs to be, on one line or indented.
func WriteJSON(w io.Writer, v any, indent string) error {
	j := jsonWriter{w: w}
	j.value(v, indent, "")
	j.text("\n")
	return j.err
}

// DiagnosisJSON writes the export document without entries and spans.
func (r *Report) DiagnosisJSON(w io.Writer, d *diagnose.Diagnosis) error {
	return WriteJSON(w, r.document(d), "  ")
}

// Export writes the whole document, with the given entries. Its memory does not grow with their number.
func (r *Report) Export(w io.Writer, d *diagnose.Diagnosis, entries []*index.Entry) error {
	j := &jsonWriter{w: w}
	j.value(r.document(d), "  ", "\n}")
	j.text(",\n  \"spans\": ")
	writeArray(j, r.Spans, r.spanJSON)
	j.text(",\n  \"entries\": ")
	writeArray(j, entries, r.entryJSON)
	j.text("\n}\n")
	return j.err
}

// EntriesJSON writes entries as an array.
func (r *Report) EntriesJSON(w io.Writer, entries []*index.Entry) error {
	j := &jsonWriter{w: w}
	writeArray(j, entries, r.entryJSON)
	j.text("\n")
	return j.err
}

// EntriesNDJSON writes one entry on each line.
func (r *Report) EntriesNDJSON(w io.Writer, entries []*index.Entry) error {
	j := &jsonWriter{w: w}
	for i := 0; i < len(entries) && j.err == nil; i++ {
		j.value(r.entryJSON(entries[i]), "", "")
		j.text("\n")
	}
	return j.err
}

// RelatedJSON writes the links that lead to an entry.
func (r *Report) RelatedJSON(w io.Writer, links []index.Link) error {
	type linkJSON struct {
		Why   string    `json:"why"`
		Entry entryJSON `json:"entry"`
	}
	out := []linkJSON{}
	for _, link := range links {
		out = append(out, linkJSON{Why: link.Why, Entry: r.entryJSON(link.Entry)})
	}
	return WriteJSON(w, out, "  ")
}
