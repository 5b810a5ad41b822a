package logstore

import (
	"strings"

	"inquest/index/internal/logline"
)

// StackAfter returns the lines of the first goroutine's stack that follow a line.
func StackAfter(log *Log, number int, node string) (string, error) {
	const mostLines = 80
	var stack strings.Builder
	goroutines := 0
	for line, err := range log.Read(number + 1) {
		if err != nil {
			return stack.String(), err
		}
		text := line.Payload
		if strings.HasPrefix(text, "goroutine ") {
			goroutines++
		}
		if line.Node == node && strings.HasPrefix(text, " >") { // the end of a value of klog
			break
		}
		if line.Number > number+mostLines || goroutines > 1 || line.Node == node && !logline.InGoStack(text) {
			break
		}
		if line.Node == node {
			stack.WriteString("\n" + text)
		}
	}
	return strings.TrimRight(stack.String(), "\n"), nil
}
