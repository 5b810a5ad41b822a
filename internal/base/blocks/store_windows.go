package blocks

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

func allocateSlab() ([]byte, error) { return make([]byte, slabSize), nil }

func freeSlab([]byte) {}

// createUnlinked asks Windows to delete the file when its handle closes, which a kill also does.
func createUnlinked(dir string) (*os.File, error) {
	const flags = os.O_RDWR | os.O_CREATE | os.O_EXCL | windows.O_FILE_FLAG_DELETE_ON_CLOSE
	return os.OpenFile(filepath.Join(dir, "inquest-"+rand.Text()), flags, 0o600)
}
