package trial

import (
	"bytes"
	"compress/gzip"
	"errors"
	"path"
	"slices"
	"strings"

	"inquest/internal/demo"
)

// keptLines is how much of each log Lighten keeps.
const keptLines = 100

// Lighten returns a sample that is quicker to index: its logs are cut to their last lines, and bulk that bears on no fault is
// dropped. The sample is left unchanged.
func Lighten(sample demo.Files) demo.Files {
	bulk := []string{"insights-data/", "sysinfo", ".html", "active-targets.json", "aggregated-discovery-"}
	light := demo.Files{}
	for name, content := range sample {
		switch {
		case slices.ContainsFunc(bulk, func(s string) bool { return strings.Contains(name, s) }):
		case strings.HasSuffix(name, ".gz") && !strings.HasSuffix(name, ".tar.gz"):
			light[name] = tailOfGzip(content)
		case strings.Contains(path.Base(name), ".log") && !strings.HasSuffix(name, ".yaml"), path.Base(name) == "dmesg":
			light[name] = tail(content, keptLines)
		default:
			light[name] = content
		}
	}
	return light
}

func tail(text []byte, lines int) []byte {
	start := len(text) - 1
	for range lines {
		if start = bytes.LastIndexByte(text[:max(start, 0)], '\n'); start < 0 {
			return text
		}
	}
	return slices.Clone(text[start+1:]) // lets the whole log be freed
}

// tailOfGzip cuts a compressed log. What does not decompress stays as it is.
func tailOfGzip(content []byte) []byte {
	reader, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return content
	}
	var plain, out bytes.Buffer
	if _, err := plain.ReadFrom(reader); err != nil {
		return content
	}
	writer := gzip.NewWriter(&out)
	if _, err := writer.Write(tail(plain.Bytes(), keptLines)); errors.Join(err, writer.Close()) != nil {
		return content
	}
	return out.Bytes()
}
