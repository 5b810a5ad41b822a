package layout

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"inquest/internal/base/match"
)

// prettyJournal matches the start of journalctl -o json-pretty, whose fields are in capitals and in no fixed order.
var prettyJournal = match.MustCompile(`^\s*\{\r?\n\s+"_{0,2}[A-Z][A-Z_]+" : `)

// unfoldJournal gives each record on one line, as -o json does, so that its lines are records.
func unfoldJournal(name string) func(io.Reader, func(string, io.Reader)) {
	return func(r io.Reader, emit func(string, io.Reader)) {
		emit(name, &recordReader{in: bufio.NewReader(r)})
	}
}

type recordReader struct {
	in   *bufio.Reader
	rest []byte
	err  error
}

func (r *recordReader) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		var line []byte
		if line, r.err = r.in.ReadSlice('\n'); errors.Is(r.err, bufio.ErrBufferFull) {
			r.rest, r.err = line, nil
		} else if r.rest = bytes.Trim(line, "\t\r\n"); string(bytes.TrimRight(line, "\r\n")) == "}" {
			r.rest = []byte("}\n")
		}
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
