package casefile

import (
	"io"

	"inquest/internal/base/atomicfile"
)

// WriteFile saves an output of the case, whole or not at all. It has the case's
// stand-ins, and only its owner may read it if it shows credentials.
func (c *Case) WriteFile(path string, fill func(io.Writer) error) error {
	if c.Masker == nil {
		return atomicfile.WritePrivate(path, c.Through(fill))
	}
	return atomicfile.Write(path, c.Through(fill))
}
