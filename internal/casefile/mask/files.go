package mask

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/kube/ignition"
)

// IsPrivateFile reports whether file, an item of a MachineConfig's storage.files, is one that
// others may not read, or one whose name says that all of it is a credential.
func IsPrivateFile(file *index.Value) bool { return isPrivate(file.Text("path"), file.Text("mode")) }

func isPrivate(path, mode string) bool {
	const othersRead = 0o004
	name := filepath.Base(path)
	if strings.HasSuffix(name, ".key") || strings.HasSuffix(name, "keyfile") || strengthOf(name) >= secretRef {
		return true
	}
	bits, err := strconv.ParseInt(mode, 0, 32) // 384, 0600 or 0o600
	return mode != "" && (err != nil || bits&othersRead == 0)
}

// privateFile is the masked content of a private file. The number is the same where the content is.
const privateFile = "[REDACTED file %d]"

// maskSource masks a file that a MachineConfig writes, and leaves it a data: URL that can be decoded.
func (m *Masker) maskSource(source string, path []*index.Value) string {
	compression := path[len(path)-2].Text("compression")
	if slices.ContainsFunc(path, IsPrivateFile) {
		if number, known := m.privateFiles().numbers[source]; known {
			return encodeURL(fmt.Sprintf(privateFile, number), compression)
		}
		return encodeURL(Redacted, compression)
	}
	if masked, known := m.sources.Load(source); known {
		return masked.(string)
	}
	masked := source
	if plain, err := ignition.DecodeURL(source); err != nil {
		masked = m.Mask(source)
	} else if text := m.Mask(plain); text != plain {
		masked = encodeURL(text, compression)
	}
	m.sources.Store(strings.Clone(source), strings.Clone(masked))
	return masked
}

func encodeURL(content, compression string) string {
	if compression != "gzip" {
		return "data:," + url.PathEscape(content)
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(content)) // a buffer takes all
	_ = w.Close()
	return "data:;base64," + base64.StdEncoding.EncodeToString(packed.Bytes())
}

// privateFiles are those of an archive's MachineConfigs.
type privateFiles struct {
	numbers map[string]int // by source. Unlike a hash, a number says nothing of the content.
	paths   map[string]bool
}

// listPrivateFiles counts in a fixed order.
func listPrivateFiles(indexes []*index.Index) privateFiles {
	files := privateFiles{numbers: map[string]int{}, paths: map[string]bool{}}
	for _, ix := range indexes {
		for _, o := range ix.Objects("MachineConfig") {
			v, _ := o.Decode() // whoever reads an object that cannot be decoded gets the error
			for _, file := range v.Each("spec", "config", "storage", "files") {
				if !IsPrivateFile(file) {
					continue
				}
				files.paths[strings.Clone(file.Text("path"))] = true
				if source := file.Text("contents", "source"); files.numbers[source] == 0 {
					files.numbers[strings.Clone(source)] = len(files.numbers) + 1
				}
			}
		}
	}
	return files
}

// fieldsAfterSource reads the rest of an item of storage.files, in JSON, YAML or Go's dump of a map. All three sort their keys.
var fieldsAfterSource = match.MustCompile(`^(?:\\n|verification|[^\w/])*(?:mode\W+(\d\w*))?` +
	`(?:(?:\\n|\W)+overwrite\W+\w+)?(?:(?:\\n|\W)*path[^\w/]+(/[\w./-]+))?`)

// isPrivateSource reports whether the text that follows a quoted data: URL shows it to be a private file's.
func isPrivateSource(after string) bool {
	fields := fieldsAfterSource.FindStringSubmatch(after[:min(len(after), 512)])
	return isPrivate(fields[2], fields[1])
}

// fileDiff is how the machine-config-daemon reports a file that was changed on a node.
var fileDiff = match.MustCompile(`(?s)content mismatch for file \\*"?(/[^\s"\\:]+)\\*"?(?: \(-want \+got\):\s*|: *\n|: +)(.+)`)

// findFileDiff finds the content of a private file in that report.
func (m *Masker) findFileDiff(text string) []span {
	if !strings.Contains(text, "content mismatch") {
		return nil
	}
	at := fileDiff.FindStringSubmatchIndex(text)
	if at == nil {
		return nil
	}
	if path := text[at[2]:at[3]]; !isPrivate(path, "") && !m.privateFiles().paths[path] {
		return nil
	}
	return []span{{from: at[4], to: at[5]}}
}
