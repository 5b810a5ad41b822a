package logline

import (
	"strings"
	"testing"
	"time"
)

var gathered = time.Date(2021, 8, 3, 12, 0, 0, 0, time.UTC).UnixNano()

const pod = "2021-08-03T09:25:53.922897794Z "

var formats = []struct {
	raw, at string
	level   Level
	message string
}{
	{pod + "E0803 01:00:00.388639       1 file.go:185] text", "09:25:53.922897794", Error, "text"},
	{"W0803 09:20:53.388639       1 file.go:185] text\r", "09:20:53.388639", Warning, "text"},
	{"2021-08-03T11:15:33.36+02:00 stderr F F0803 09:20:53.388639 1 a.go:1] lost", "09:15:33.36", Fatal, "lost"},
	{"2021-08-03T09:15:33Z stderr P E0803 09:20:53.388639 1 a.go:1] in two\n2021-08-03T09:15:34Z stderr F  pieces", "09:15:33", Error, "in two pieces"},
	{`Aug 03 09:17:42.743802 host crio[1354]: time="2021-08-03 09:17:42Z" level=warning msg="no \"cni\"" id=7`, "09:17:42.743802", Warning, `no "cni" id=7`},
	{"Aug  3 09:17:42 host NetworkManager[9]: <warn>  [1627.1] device failed", "09:17:42", Warning, "[1627.1] device failed"},
	{
		"Aug 03 09:17:42.1 host systemd[1]: kubelet.service: Failed with result 'exit-code'.",
		"09:17:42.1",
		Warning,
		"kubelet.service: Failed with result 'exit-code'.",
	},
	{"level=error ts=2021-08-03T09:20:00.5Z caller=a.go:1 msg=oops", "09:20:00.5", Error, "oops"},
	{`{"level":"warn","ts":"2021-08-03T09:20:00.1Z","msg":"slow","took":"1s"}`, "09:20:00.1", Warning, `slow took="1s"`},
	{`{"ts":1627982400.5,"level":"error","msg":"zap"}`, "09:20:00.5", Error, "zap"},
	{"2021-08-03T09:20:00.123Z\tERROR\tsetup\tfailed", "09:20:00.123", Error, "setup\tfailed"},
	{"2021-08-03 09:28:18.976862 W | wal: sync is slow", "09:28:18.976862", Warning, "wal: sync is slow"},
	{"2021-08-03T09:20:00.1Z|00001|bridge|WARN|no port", "09:20:00.1", Warning, "no port"},
	{pod + "\x1b[31mERROR\x1b[0m coloured", "09:25:53.922897794", Error, "coloured"},
	{pod + "panic: boom", "09:25:53.922897794", Panic, "panic: boom"},
	{pod + "panic(0x1, 0x2)", "09:25:53.922897794", Info, "panic(0x1, 0x2)"},
	{pod + "error budget is fine \xff", "09:25:53.922897794", Info, "error budget is fine \xff"},
}

func TestFormats(t *testing.T) {
	for _, f := range formats {
		var s Scanner
		s.Reset(f.raw+"\n", 1, false)
		s.Next()
		at := time.Unix(0, ResolveYear(s.Time, gathered)).UTC().Format("2006-01-02 15:04:05.999999999")
		if at != "2021-08-03 "+f.at || s.Level != f.level || s.Message() != f.message || s.Next() {
			t.Errorf("%q: got %s, level %d, message %q", f.raw, at, s.Level, s.Message())
		}
	}
}

func TestMissingYear(t *testing.T) {
	for _, c := range [][3]string{
		{"Dec 31 23:59:00", "2022-01-01", "2021-12-31"}, {"Jan 01 00:10:00", "2021-12-31", "2022-01-01"},
		{"Jan 05 00:10:00", "2021-12-31", "2021-01-05"}, {"Feb 29 00:00:00", "2023-03-01", "2020-02-29"},
	} {
		yearless, _ := new(dayCache).syslog(c[0])
		if got := time.Unix(0, ResolveYear(yearless, ParseTime(c[1]+"T00:00:00Z"))).UTC().Format(time.DateOnly); got != c[2] {
			t.Errorf("%s in a gather of %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestPattern(t *testing.T) {
	for text, want := range map[string]string{
		"dial tcp 10.0.0.1:6443: i/o timeout after 1.5s":                "dial tcp #: i/o timeout after #",
		`pod "router-default-7d9687c77d-hxzwq" failed x509 on v1beta1`:  `pod "router-default-#" failed x509 on v1beta1`,
		"uid 81bacd4d-abcd-4a73-9151-6fc64376fef9 at 2021-08-03T09:20Z": "uid # at #",
	} {
		if got := string(AppendPattern(nil, text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzLine(f *testing.F) {
	for _, format := range formats {
		f.Add(format.raw)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var s Scanner
		s.Reset(text, 1, false)
		for last := 0; s.Next(); last = s.Number {
			if s.Number <= last || !strings.HasSuffix(s.Raw, s.Payload) {
				t.Fatalf("line %d after %d has payload %q of %q", s.Number, last, s.Payload, s.Raw)
			}
			if s.Time < 0 && ResolveYear(s.Time, gathered) > gathered+int64(48*time.Hour) {
				t.Errorf("%q lies in the future", s.Raw)
			}
			_, _ = Field(s.Message(), "a"), s.AppendPattern(nil)
		}
	})
}

// The scanner carries the minute from line to line, so each line is one byte off a good one before it.
func TestATimeDoesNotDependOnTheLineBefore(t *testing.T) {
	for at := range len(pod) {
		for _, c := range []byte("0579:. TZx") {
			changed := pod[:at] + string(c) + pod[at+1:] + "text"
			var s Scanner
			s.Reset(pod+"text\n"+changed+"\n"+changed+"\n"+pod+"text", 1, false)
			for s.Next() {
				want, length := new(dayCache).dated(s.Raw)
				if length < len(s.Raw) && s.Raw[length] != ' ' && s.Raw[10] == 'T' {
					continue // no envelope, so that the payload decides
				}
				if s.Time != want {
					t.Errorf("line %d, %q: got %d, want %d", s.Number, s.Raw, s.Time, want)
				}
			}
		}
	}
}
