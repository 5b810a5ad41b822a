// Package shell writes the commands that inquest suggests, so that an archive's text stays text when one is pasted.
package shell

import (
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"inquest/index"
)

// Command puts values in place of the template's %s, which must stand outside quotes. Each is quoted, and stays within
// one word. A list gives a word for each item, and a Ref its kind, name and namespace.
func Command(template string, values ...any) string {
	words := make([]any, len(values))
	for i, value := range values {
		switch v := value.(type) {
		case []string:
			words[i] = quote(v...)
		case index.Ref:
			if words[i] = quote(v.Short()); v.Namespace != "" {
				words[i] = quote(v.Short()) + " -n " + quote(v.Namespace)
			}
		default:
			words[i] = quote(fmt.Sprint(v))
		}
	}
	return fmt.Sprintf(template, words...)
}

func quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if strings.HasPrefix(word, "-") { // it would be read as a flag, such as --server
			word = " " + word
		}
		quoted[i] = shellescape.Quote(word)
	}
	return strings.Join(quoted, " ")
}
