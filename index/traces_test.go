package index_test

import (
	"fmt"
	"strings"
	"testing"

	"inquest/index"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func TestAStackTraceIsOneEntryWithItsDeepestCause(t *testing.T) {
	frames := strings.Repeat("\tat a.B.c(B.java:1)\n", 60)
	const traceback = "Traceback (most recent call last):\n  File \"a.py\", line 2, in f\n    raise Error(x)\n"
	for name, c := range map[string]struct{ log, want string }{
		"java": {
			"ERROR Start-up failed\n\na.BeanException: no bean\n" + frames + "Caused by: a.SQLException: Connection to db:5432 failed\n" + frames +
				"\t... 3 more\nCaused by: java.net.ConnectException: Connection refused\n" + frames + "\tSuppressed: a.IOException: closed\n" + frames,
			"126 a.SQLException: Connection to db:5432 failed: java.net.ConnectException: Connection refused",
		},
		"java without a level": {"Exception in thread \"main\" a.StateException: no key\nsee above\n" + frames, "1 a.StateException: no key"},
		"python": {
			traceback + "KeyError: 'URL'\n\nDuring handling of the above exception, another exception occurred:\n\n" + traceback + "RuntimeError: bad\n",
			"4 KeyError: 'URL'",
		},
		"node": {
			"TypeError: fetch failed\n    at f (a.js:1:2) {\n  [cause]: Error: getaddrinfo ENOTFOUND api\n      at g (node:dns:1:2)\n}\n",
			"3 Error: getaddrinfo ENOTFOUND api",
		},
		"node with a level": {"Error: no file\n    at f (a.js:1:2)\n", "1 Error: no file"},
		"go":                {"http: panic serving: nil map\ngoroutine 7 [running]:\nmain.f()\n\t/a.go:1 +0x1\n", "1 http: panic serving: nil map"},
		"frames alone":      {frames, ""},
		"prose":             {"starting\n  at port: 80\nTraceback is off\n", ""},
	} {
		var log strings.Builder
		for line := range strings.Lines(c.log + "done\n") {
			log.WriteString("2023-01-01T00:00:00.000000000Z " + line)
		}
		ix := Index(t, demo.Files{logFolder + "current.log": []byte(log.String())})
		var entries, statements []string
		for _, e := range ix.From(index.SourceLog) {
			entries = append(entries, fmt.Sprint(e.Origin.Line, " ", e.Message))
		}
		for _, s := range index.Statements(ix.Logs[0].Tail()) {
			if s.Trace {
				statements = append(statements, fmt.Sprint(s.Number, " ", s.Text))
			}
		}
		Equal(t, name+": entries", strings.Join(entries, "\n"), c.want)
		Equal(t, name+": statements", strings.Join(statements, "\n"), c.want)
	}
}
