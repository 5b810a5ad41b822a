package testkit

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"testing"

	"inquest/internal/demo"
)

// Compress runs content through a compressing writer.
func Compress[W io.WriteCloser](t testing.TB, content []byte, start func(io.Writer) (W, error)) []byte {
	t.Helper()
	var out bytes.Buffer
	w, err := start(&out)
	Must(t, err)
	_, err = w.Write(content)
	Must(t, err)
	Must(t, w.Close())
	return out.Bytes()
}

// Gzip compresses content.
func Gzip(t testing.TB, content []byte) []byte {
	t.Helper()
	return Compress(t, content, func(w io.Writer) (*gzip.Writer, error) { return gzip.NewWriterLevel(w, gzip.BestSpeed) })
}

// Zip packs files. flags are set on each member.
func Zip(t testing.TB, files demo.Files, flags uint16) []byte {
	t.Helper()
	var out bytes.Buffer
	zw := zip.NewWriter(&out)
	for _, path := range files.Paths() {
		w, err := zw.CreateHeader(&zip.FileHeader{Name: path, Method: zip.Deflate, Flags: flags})
		Must(t, err)
		_, err = w.Write(files[path])
		Must(t, err)
	}
	Must(t, zw.Close())
	return out.Bytes()
}
