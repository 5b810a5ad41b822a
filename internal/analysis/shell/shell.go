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

// On gives an oc command on one object, with a kind that is never ambiguous.
func On(ix *index.Index, verb string, r index.Ref) string {
	if kind := ix.Kind(
		r.Kind + "." + r.Group,
	); kind != nil &&
		(index.RefTo(r.Kind, r.Namespace, r.Name) != r || strings.HasSuffix(r.Group, "config.openshift.io") || strings.HasSuffix(r.Group, "operator.openshift.io")) {
		r.Kind, r.Name = "", kind.FullName()+"/"+r.Name
	}
	return Command("oc %s %s", verb, r)
}
