package cause

import (
	"strconv"
	"strings"
	"testing"
)

func TestEveryClassParses(t *testing.T) {
	for _, c := range classes {
		if c.signs == "" && len(c.problems) == 0 {
			t.Errorf("%s holds for nothing", c.name)
		}
		if c.fields == "" {
			if c.Meaning == "" {
				t.Errorf("%s has neither fields nor a hint", c.name)
			}
			continue
		}
		for item := range strings.SplitSeq(c.fields, ";") {
			words := strings.Fields(item)
			if len(words) != 3 {
				t.Errorf("%s: %q is not three words", c.name, item)
			} else if strength, err := strconv.ParseFloat(words[2], 64); err != nil || strength <= 0 || strength > 1 {
				t.Errorf("%s: %q has no strength in (0, 1]", c.name, item)
			}
		}
	}
}
