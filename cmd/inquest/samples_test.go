package main

import (
	"bytes"
	"path"
	"strconv"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	. "inquest/internal/testing/testkit"
)

func decode(t *testing.T, text string) (v map[string]any) {
	Must(t, yaml.Unmarshal([]byte(text), &v))
	return v
}

func TestDiffPutsACertificateOnOneLine(t *testing.T) {
	out := output(t, "diff", usedSample(t, Samples[0]), usedSample(t, Samples[1]))
	Equal(t, "a changed CA is named", strings.Contains(out, "+[certificate of kube-control-plane-signer, serial "), true)
}

func TestGetLogsAndGrepAgreeWithTheUnpackedFiles(t *testing.T) {
	for _, name := range Samples {
		files := SampleFiles(t, name)
		folder := sampleFolder(t, name)
		pods, logs, hits := 0, 0, 0
		for _, file := range files.Paths() {
			content, parts := string(files[file]), strings.Split(file, "/")
			switch {
			case strings.Contains(file, "/clusteroperators/"):
				object := "co/" + strings.TrimSuffix(path.Base(file), ".yaml")
				for _, format := range []string{"yaml", "json"} {
					Equal(t, object+" as "+format, decode(t, output(t, "get", folder, object, "-o", format))["status"], decode(t, content)["status"])
				}
			case len(parts) == 7 && parts[4] == "pods":
				pods++
			case strings.HasSuffix(file, ".log") && content != "":
				for line := range bytes.Lines(files[file]) {
					hits += min(bytes.Count(line, []byte("connection refused")), 1)
				}
				logs++
				if parts[2] == "namespaces" && logs%8 == 0 {
					got := output(t, "logs", folder, parts[5], "-n", parts[3], "-c", parts[6],
						"--previous="+strconv.FormatBool(strings.HasPrefix(parts[9], "previous")))
					Equal(t, file, got == strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\r\n", "\n")+"\n", true)
				}
			}
		}
		Equal(t, "pods", strings.Count(output(t, "get", folder, "pods", "-A", "--no-headers"), "\n"), pods)
		found := strings.Split(strings.TrimSuffix(output(t, "grep", SamplePath(t, name+".tar.xz"), "-F", "connection refused"), "\n"), "\n")
		Equal(t, "hits", len(found), hits)
		for i := 1; i < len(found); i++ {
			if found[i][:len("2006-01-02T15:04:05.000000Z")] < found[i-1][:len("2006-01-02T15:04:05.000000Z")] {
				t.Fatalf("out of order: %s", found[i])
			}
		}
	}
}
