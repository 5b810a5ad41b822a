package scan

import (
	"bytes"
	"encoding/gob"
	"os"
	"testing"
)

// BenchmarkDecodeScans sets the cache's codec against encoding/gob, on the scans of $ARCHIVE. Each file's is read by itself.
func BenchmarkDecodeScans(b *testing.B) {
	if os.Getenv("ARCHIVE") == "" {
		b.Skip("ARCHIVE is not set")
	}
	a, result, err := Archive(b.Context(), os.Getenv("ARCHIVE"), Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer a.Close()
	measure := func(name string, encode func(*File) ([]byte, error), decode func([]byte) error) {
		var all [][]byte
		for _, f := range result.Files {
			data, err := encode(f)
			if err != nil {
				b.Fatal(err)
			}
			all = append(all, data)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, data := range all {
					if err := decode(data); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
	measure("codec", func(f *File) ([]byte, error) { return fileCodec.Encode(f) }, func(data []byte) error {
		_, err := fileCodec.Decode(data)
		return err
	})
	measure("gob", func(f *File) ([]byte, error) {
		var out bytes.Buffer
		err := gob.NewEncoder(&out).Encode(f)
		return out.Bytes(), err
	}, func(data []byte) error { return gob.NewDecoder(bytes.NewReader(data)).Decode(new(File)) })
}
