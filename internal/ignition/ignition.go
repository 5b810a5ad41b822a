// Package ignition reads the files and units that a MachineConfig writes to a node.
package ignition

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/klauspost/compress/gzip"

	"inquest/index"
)

// A File is a file, unit or drop-in.
type File struct {
	Path    string
	Content string // or, in brackets, why it cannot be shown
}

// Files returns what the MachineConfig writes, in its own order.
func Files(machineConfig *index.Value) (files []File) {
	config := machineConfig.Get("spec", "config")
	for _, f := range config.Each("storage", "files") {
		content, err := DecodeURL(f.Text("contents", "source"))
		if err != nil {
			content = fmt.Sprintf("[not decoded: %v]", err)
		}
		files = append(files, File{f.Text("path"), content})
	}
	const units = "/etc/systemd/system/"
	for _, unit := range config.Each("systemd", "units") {
		if content := unit.Text("contents"); content != "" {
			files = append(files, File{units + unit.Text("name"), content})
		}
		for _, dropIn := range unit.Each("dropins") {
			files = append(files, File{units + unit.Text("name") + ".d/" + dropIn.Text("name"), dropIn.Text("contents")})
		}
	}
	return files
}

const maxContent = 16 << 20

// DecodeURL returns the content of a data: URL, unpacked if it is gzip.
func DecodeURL(source string) (string, error) {
	header, payload, ok := strings.Cut(cmp.Or(source, "data:,"), ",")
	if !ok || !strings.HasPrefix(header, "data:") {
		return "", errors.New("it is fetched from elsewhere")
	}
	text, err := url.PathUnescape(payload)
	if err != nil || !strings.HasSuffix(header, ";base64") {
		return text, err
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=\n"))
	if err != nil {
		return "", err
	}
	if packed, notGzip := gzip.NewReader(bytes.NewReader(data)); notGzip == nil {
		data, err = io.ReadAll(io.LimitReader(packed, maxContent+1))
		if len(data) > maxContent {
			return "", fmt.Errorf("it unpacks to more than %d MiB", maxContent>>20)
		}
	}
	return string(data), err
}
