package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"inquest/internal/base/blocks"
	"inquest/internal/base/match"

	"github.com/mikelolasagasti/xz"
)

// This file words what cannot be read, for the person who has to repair it or ask for it again.

const (
	lockedZip = "is a password-protected zip: unzip it with the password, then open the folder"
	splitZip  = "is one part of a split zip: put all parts in one folder, " +
		"and join them with zip -s 0 NAME.zip --out whole.zip"
	lz4File = "is compressed with lz4, which cannot be read: unpack it first with lz4 -d"
)

// describe words a read error.
func describe(err error) string {
	switch {
	case isCut(err):
		return "cut short: the data ends unexpectedly"
	case errors.Is(err, xz.ErrOptions), errors.Is(err, xz.ErrMemlimit):
		return "compressed with xz options that cannot be read (unpack it first with xz -d)"
	}
	return "corrupt or unreadable: " + blocks.WithoutPath(err).Error()
}

func isCut(err error) bool {
	return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, xz.ErrBuf)
}

func isLZ4(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\x04\x22\x4d\x18")) || bytes.HasPrefix(head, []byte("\x02\x21\x4c\x18"))
}

func isHTML(head []byte) bool {
	text := strings.ToLower(strings.TrimLeft(string(head), "\ufeff \t\r\n"))
	return strings.HasPrefix(text, "<") && (strings.Contains(text, "<html") || strings.Contains(text, "<!doctype html"))
}

// impostor says what a file is that was sent as an archive but cannot be read as one.
func impostor(name string, head []byte) string {
	switch {
	case isHTML(head):
		return "is an HTML page, not an archive: the download probably ended at a login or error page"
	case bytes.HasPrefix(head, []byte("7z\xbc\xaf\x27\x1c")):
		return "is a 7-Zip archive, which cannot be read: unpack it first"
	case bytes.HasPrefix(head, []byte("Rar!\x1a\x07")):
		return "is a RAR archive, which cannot be read: unpack it first"
	case bytes.HasPrefix(head, []byte("PK\x07\x08")), splitZipName.MatchString(name):
		return splitZip
	}
	return splitAdvice(name)
}

// The names that zip -s, split and 7-Zip give to parts. Only the first part has a header, so the name is all there is.
var (
	splitZipName = match.MustCompile(`(?i)\.z\d\d$`)
	splitName    = match.MustCompile(`(?i)^(.+\.(?:tar(?:\.(?:gz|xz|zst|bz2))?|tgz|txz|zip))` +
		`[._-]?(?:part[._-]?(?:\d+|[a-z]{2,3})|\d{2,4}|a?[a-f][a-z])$`)
	splitDefaultName = match.MustCompile(`^x(?:[a-c][a-z]|\d\d)$`)
)

// splitAdvice says what to do with a file that is named as a part of a split archive, and is "" for any other.
func splitAdvice(name string) string {
	const advice = "is named as one part of a split archive: join all parts first, as in cat %s > %s"
	name = path.Base(name)
	if match := splitName.FindStringSubmatch(name); match != nil {
		whole := match[1]
		return fmt.Sprintf(advice, whole+"?*", whole)
	}
	if splitDefaultName.MatchString(name) {
		return fmt.Sprintf(advice, "x??", "whole")
	}
	return ""
}

// orSplit adds the likely reason to the message for an archive that ends early.
func orSplit(message, name string) string {
	if advice := splitAdvice(name); advice != "" {
		return message + ". It " + advice
	}
	return message
}

// unknownZipMethod words the loss of files that a zip compresses by a method without a decompressor here.
func unknownZipMethod(method uint16, files int) string {
	name := map[uint16]string{9: "Deflate64, as Windows uses for large files", 12: "bzip2", 14: "LZMA", 95: "xz"}[method]
	if name == "" {
		name = fmt.Sprint("method ", method)
	}
	return fmt.Sprintf("is a zip that compresses %d of its files with %s, which cannot be read: "+
		"unpack it with 7z x or unzip, then open the folder", files, name)
}
