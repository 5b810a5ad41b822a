package index_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

const logFolder = "namespaces/a/pods/p/c/c/logs/"

func payloads(t *testing.T, files demo.Files) (all []string) {
	ix := Index(t, files)
	for line, err := range ix.Search(t.Context(), index.Search{Logs: ix.Logs}) {
		Must(t, err)
		all = append(all, line.Payload)
	}
	return all
}

func TestPiecesOfALineAreJoinedWhereverBlocksEnd(t *testing.T) {
	const stamp = "2023-01-01T00:00:00.000000000+00:00 stderr "
	piece := strings.Repeat("x", 8000)
	var log strings.Builder
	var want []string
	for i := range 60 {
		pieces := 1 + i%5*i%23 // up to several blocks
		fmt.Fprint(&log, strings.Repeat(stamp+"P "+piece+"\n", pieces), stamp, "F end\n")
		want = append(want, strings.Repeat(piece, pieces)+"end")
	}
	Equal(t, "lines", payloads(t, demo.Files{logFolder + "rotated/0.log.1": []byte(log.String())}), want)
}

func TestOnlyRepeatedLinesAreLeftOut(t *testing.T) {
	log := func(lines ...string) (text []byte) {
		for _, line := range lines {
			text = fmt.Appendf(text, "2023-01-01T00:00:0%cZ %s\n", line[0], line[1:])
		}
		return text
	}
	for name, c := range map[string]struct {
		current, other []byte
		file, want     string
	}{
		"a second try":                      {log("1a", "2b"), log("1a", "2b", "3c"), "current.insecure.log", "a b c"},
		"a first try cut in mid-line":       {bytes.TrimSuffix(log("1a", "2bb"), []byte("b\n")), log("1a", "2bb"), "current.insecure.log", "a bb"},
		"an instance that outlived another": {log("2b", "4d"), log("1a", "3c"), "previous.log", "a b c d"},
		"one instance, collected twice":     {log("1a", "2b"), log("1a", "2b", "3c"), "previous.log", "a b c"},
		"a rotation within one moment":      {log("2c", "3d"), log("1a", "2b"), "rotated/0.log.1", "a b c d"},
		"a rotation that repeats one line":  {log("2b", "3c"), log("1a", "2b"), "rotated/0.log.1", "a b c"},
	} {
		got := payloads(t, demo.Files{logFolder + "current.log": c.current, logFolder + c.file: c.other})
		Equal(t, name, strings.Join(got, " "), c.want)
	}
}

func TestASharedJournalSaysWhichNodeRebootedAndKeepsItsYear(t *testing.T) {
	files := demo.Files{
		"timestamp": []byte("2021-08-03 12:00:00 +0000 UTC\n"),
		"host_service_logs/masters/kubelet_service.log": []byte("Aug 03 09:00:00.000000 one kubelet[1]: a\n" +
			"Aug 03 09:00:01.000000 two kubelet[1]: b\n-- Reboot --\nAug 03 09:00:02.000000 one kubelet[1]: c\n"),
	}
	opts := index.Options{Now: index.ParseTime("2025-01-01T00:00:00Z"), Read: archive.Options{Stdin: bytes.NewReader(Tar(t, files))}}
	reboots := Filter(t, Open(t, opts, "-"), "reason:Rebooted")
	Equal(t, "reboots", len(reboots), 1)
	Equal(t, "the reboot", fmt.Sprint(reboots[0].Node, " ", reboots[0].Time), "two 2021-08-03 09:00:02Z")
}
