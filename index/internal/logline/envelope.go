package logline

import (
	"strings"

	"github.com/tidwall/gjson"
)

// hasProcessTag recognises "host unit[pid]: ", which no message is likely to start with.
func hasProcessTag(text string) bool {
	_, rest, _ := strings.Cut(text, " ")
	tag, _, _ := strings.Cut(rest, " ")
	return tag == "kernel:" || strings.HasSuffix(tag, "]:") && strings.HasSuffix(strings.TrimRight(tag, "0123456789]:"), "[")
}

// IsJournalJSON recognises the output of journalctl -o json.
func IsJournalJSON(text string) bool {
	return strings.HasPrefix(text, "{") && strings.Contains(text, `"__REALTIME_TIMESTAMP"`)
}

// journalText also reads an array of bytes, as journalctl writes a message with control characters.
func journalText(value gjson.Result) string {
	if !value.IsArray() {
		return value.Str
	}
	var text []byte
	for _, b := range value.Array() {
		text = append(text, byte(b.Int()))
	}
	return string(text)
}

// CutPrefix takes "[pod/NAME/CONTAINER] ", as oc logs --prefix writes it, off a line. It returns "NAME/CONTAINER", or "".
func CutPrefix(line string) (container, rest string) {
	if after, ok := strings.CutPrefix(line, "[pod/"); ok {
		name, text, _ := strings.Cut(after, " ")
		if name, ok = strings.CutSuffix(name, "]"); ok && strings.Count(name, "/") == 1 {
			return name, text
		}
	}
	return "", line
}

// IsCollectors reports whether kubectl or the kubelet put a line into a container's log: a banner, or why there is no log.
func IsCollectors(raw string) bool {
	return strings.HasPrefix(raw, "==== ") && strings.Contains(raw, " logs for container ") || IsFetchError(raw) ||
		strings.HasPrefix(raw, "unable to retrieve container logs for ")
}

// IsFetchError reports whether a line is kubectl's word that it could not get the log.
func IsFetchError(raw string) bool {
	return strings.HasPrefix(raw, "Request log error: ") || strings.HasPrefix(raw, "Error from server") && strings.Contains(raw, "/containerLogs/")
}
