package archive

import (
	"bytes"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

type format int

const (
	plainFormat format = iota
	tarFormat
	zipFormat
	gzipFormat
	zstdFormat
	xzFormat
	bzip2Format
)

const tarBlock = 512

func sniff(head []byte) format {
	has := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case has("\x1f\x8b"):
		return gzipFormat
	case has("\x28\xb5\x2f\xfd"), len(head) > 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18":
		return zstdFormat
	case has("\xfd7zXZ\x00"):
		return xzFormat
	case has("BZh") && len(head) > 10 && (string(head[4:10]) == "1AY&SY" || head[4] == 0x17):
		return bzip2Format
	case has("PK\x03\x04"), has("PK\x05\x06"):
		return zipFormat
	case isTarHeader(head):
		return tarFormat
	}
	return plainFormat
}

// IsPacked reports whether a file is compressed or an archive of several, by its name or its first bytes. It need not be one that Read can open.
func IsPacked(name string, head []byte) bool {
	name = filepath.ToSlash(name)
	return sniff(head) != plainFormat || isLZ4(head) || namedAsArchive(name) || impostor(name, head) != "" && !isHTML(head)
}

// isTarHeader goes by the magic or, for the oldest tar format, by the checksum.
func isTarHeader(b []byte) bool {
	if len(b) < tarBlock {
		return false
	}
	if magic := string(b[257:265]); magic[:6] == "ustar\x00" || magic == "ustar  \x00" {
		return true
	}
	if b[99] != 0 || b[0] == 0 {
		return false
	}
	want, err := strconv.ParseInt(strings.Trim(string(b[148:156]), " \x00"), 8, 64)
	sum := int64(8 * ' ')
	for i, c := range b[:tarBlock] {
		if i < 148 || i >= 156 {
			sum += int64(c)
		}
	}
	return err == nil && sum == want
}

func namedAsArchive(name string) bool {
	name = strings.ToLower(name)
	switch path.Ext(name) {
	case ".tar", ".tgz", ".txz", ".tbz2", ".tzst", ".zip", ".7z", ".rar":
		return true
	}
	base := path.Base(name)
	return strings.Contains(base, ".tar.") || strings.Contains(base, ".tgz.") || strings.Contains(base, ".zip.")
}

// isLeftover reports whether name is litter from macOS or Windows.
func isLeftover(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, "._") || base == ".DS_Store" || base == "Thumbs.db" || base == "desktop.ini" ||
		strings.HasSuffix(base, ":Zone.Identifier") || strings.Contains("/"+name, "/__MACOSX/")
}

// cleanName makes a member's name relative, with forward slashes.
func cleanName(name string) string {
	return path.Clean("/" + strings.ReplaceAll(name, `\`, "/"))[1:]
}
