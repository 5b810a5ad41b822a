// Package ignition reads the files and units that a MachineConfig writes to a node.
package ignition

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"inquest/index"
	"inquest/internal/base/match"
)

// A File is a file, unit or drop-in.
type File struct {
	Path string
	Type string // file, unit or drop-in
	// Content is the text or, in brackets, why there is none to show.
	Content string
	// Size is the number of bytes written, or -1 where that is not known or nothing is written.
	Size int
	// State is a file's mode in octal, or "enabled", "disabled" or "masked" for a unit; "" where it is not set.
	State string
	// Source is its item in the MachineConfig.
	Source *index.Value
}

const unitFolder = "/etc/systemd/system/"

// Files returns what the MachineConfig writes, in its own order.
func Files(machineConfig *index.Value) (files []File) {
	config := machineConfig.Get("spec", "config")
	for _, item := range config.Each("storage", "files") {
		files = append(files, fileOf(item))
	}
	for _, item := range config.Each("systemd", "units") {
		unit := unitOf(item)
		if unit.Size > 0 || unit.State != "" {
			files = append(files, unit)
		}
		for _, dropIn := range item.Each("dropins") {
			text := dropIn.Text("contents")
			path := unit.Path + ".d/" + dropIn.Text("name")
			files = append(files, File{Path: path, Type: "drop-in", Content: text, Size: len(text), Source: dropIn})
		}
	}
	return files
}

func fileOf(item *index.Value) File {
	f := File{Path: item.Text("path"), Type: "file", Size: -1, Source: item}
	if item.Text("mode") != "" {
		f.State = fmt.Sprintf("%04o", item.Int("mode"))
	}
	data, err := decode(item.Text("contents", "source"))
	if compression := item.Text("contents", "compression"); err == nil && compression != "" {
		data, err = unpack(data, compression)
	}
	switch {
	case err != nil:
		f.Content = fmt.Sprintf("[not decoded: %v]", err)
	case utf8.Valid(data):
		f.Content, f.Size = string(data), len(data)
	default:
		f.Content, f.Size = fmt.Sprintf("[binary: %d bytes, sha256 %x]", len(data), sha256.Sum256(data)), len(data)
	}
	return f
}

func unitOf(item *index.Value) File {
	unit := File{Path: unitFolder + item.Text("name"), Type: "unit", Size: -1, Source: item}
	switch {
	case item.Bool("mask"):
		unit.State, unit.Content = "masked", "[masked: a link to /dev/null]"
		return unit
	case item.Bool("enabled"), item.Bool("enable"): // the second is Ignition 2's
		unit.State = "enabled"
	case item.Text("enabled") != "":
		unit.State = "disabled"
	}
	if text := item.Text("contents"); text != "" {
		unit.Content, unit.Size = text, len(text)
	} else {
		unit.Content = "[" + unit.State + "; its text is left as it is]"
	}
	return unit
}

// DecodeURL returns the content of a data: URL whose compression is not known, unpacked if it is gzip.
func DecodeURL(source string) (string, error) {
	data, err := decode(source)
	if err == nil && bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		data, err = unpack(data, "gzip")
	}
	return string(data), err
}

func decode(source string) ([]byte, error) {
	if source == "" {
		return nil, nil
	}
	header, payload, ok := strings.Cut(source, ",")
	if !ok || !strings.HasPrefix(header, "data:") {
		return nil, errors.New("it is fetched from elsewhere")
	}
	text, err := url.PathUnescape(payload)
	if err != nil || !strings.HasSuffix(header, ";base64") {
		return []byte(text), err
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=\n"))
	if err != nil {
		return nil, err
	}
	return data, nil
}

const maxContent = 16 << 20

func unpack(data []byte, compression string) ([]byte, error) {
	if compression != "gzip" {
		return nil, fmt.Errorf("unknown compression %q", compression)
	}
	packed, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	data, err = io.ReadAll(io.LimitReader(packed, maxContent+1))
	if len(data) > maxContent {
		return nil, fmt.Errorf("it unpacks to more than %d MiB", maxContent>>20)
	}
	return data, err
}

// A Flaw is a field for which Ignition, or the machine config controller, refuses a config.
type Flaw struct {
	Field *index.Value
	Why   string
}

var knownVersion = match.MustCompile(`^(?:2\.[0-2]|3\.[0-5])\.0$`)

// Flaws returns those of a MachineConfig.
func Flaws(machineConfig *index.Value) (flaws []Flaw) {
	config := machineConfig.Get("spec", "config")
	check := func(field *index.Value, wrong bool, why string) {
		if field != nil && wrong {
			flaws = append(flaws, Flaw{field, why})
		}
	}
	version := config.Get("ignition", "version")
	check(version, !knownVersion.MatchString(version.Text()), "Ignition has no such version")
	seen := map[string]bool{}
	for _, item := range config.Each("storage", "files") {
		name, source := item.Get("path"), item.Get("contents", "source")
		check(name, !path.IsAbs(name.Text()), "the path is not absolute")
		check(name, seen[name.Text()], "the config has that path twice")
		check(item.Get("mode"), item.Int("mode") > 0o7777, "no file has such a mode")
		_, err := decode(source.Text())
		check(source, err != nil && !strings.Contains(source.Text(), "REDACTED") && strings.HasPrefix(source.Text(), "data:"), "its data URL cannot be decoded")
		seen[name.Text()] = true
	}
	for _, item := range config.Each("systemd", "units") {
		check(item.Get("name"), path.Ext(item.Text("name")) == "", "a unit's name needs its type, such as .service")
	}
	return flaws
}
