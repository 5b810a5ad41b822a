package custom

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"inquest/internal/testing/testkit"
)

func TestTheTableIsWellFormed(t *testing.T) {
	rows, err := table()
	testkit.Must(t, err)
	for _, row := range rows {
		if row.Area == "" || !slices.Contains([]string{"", "any", "later"}, row.Made) || row.Made == "" && len(row.Fields) == 0 {
			t.Errorf("%s: it needs an area, and fields or a way of being made", row.Kind)
		}
		regexp.MustCompile(row.Stock)
		for name, known := range row.Fields {
			regexp.MustCompile(strings.TrimPrefix(known.Stock, anyValue))
			for _, signs := range []string{known.Causes, known.Touches} {
				if plain := regexp.MustCompile(`\\.`).
					ReplaceAllString(signs, ""); plain != strings.ToLower(plain) ||
					signs != "" && regexp.MustCompile(signs).MatchString("") {
					t.Errorf("%s %s: %q is not for lower-case text, or matches anything", row.Kind, name, signs)
				}
			}
		}
	}
}
