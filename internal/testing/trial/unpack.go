package trial

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path"

	"github.com/mikelolasagasti/xz"

	"inquest/internal/demo"
)

// Unpack reads the regular files of a .tar.xz.
func Unpack(file string) (demo.Files, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	plain, err := xz.NewReader(bufio.NewReader(f), 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	files := demo.Files{}
	for members := tar.NewReader(plain); ; {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err == nil && header.Typeflag == tar.TypeReg {
			content := make([]byte, header.Size)
			_, err = io.ReadFull(members, content)
			files[path.Clean(header.Name)] = content
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
}
