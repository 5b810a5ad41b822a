// Package errtext reads the errors that a cluster emits. They nest, as in "a: b: c", with quotes,
// brackets and lists, and what decides is usually one clause near the end.
package errtext

import (
	"slices"
	"strconv"
	"strings"

	"inquest/internal/base/match"
)

const (
	// titleLength is what a clause is kept to, where it can be cut between two wrapped errors.
	titleLength = 150
	// longestClause is what one error may take before it is cut between its phrases.
	longestClause = 230
)

// Deciding returns the part of a message that says what went wrong, with the name that it concerns.
func Deciding(message string) string {
	parts := Clauses(message)
	if len(parts) == 0 {
		return ""
	}
	from := len(parts) - 1
	for from > 0 && len(strings.Join(parts[from-1:], ": ")) <= titleLength {
		from--
	}
	// The outer errors say what was being done, which matters only where they name something.
	for from < len(parts)-1 && !name.MatchString(parts[from]) {
		from++
	}
	// "permission denied" says nothing without what was denied.
	for from > 0 && (len(strings.Join(parts[from:], ": ")) < 45 || strings.HasSuffix(parts[from-1], " quota")) {
		from--
	}
	// Nor does a failed call without whom it went to.
	if call := CallIn(strings.Join(parts[from:], ": ")); call.Fault != NoCall && call.Fault != Denied && call.Host == "" {
		if from > 0 && url.MatchString(parts[from-1]) {
			from--
		} else if whole := CallIn(strings.Join(parts, ": ")); whole.Host != "" {
			parts[from] = whole.Target() + ": " + parts[from]
		}
	}
	kept := slices.Clone(parts[from:])
	for i := range kept {
		room := max(longestClause-len(strings.Join(kept[i+1:], ": ")), 90)
		kept[i] = shorten(kept[i], room)
	}
	return strings.Join(kept, ": ")
}

// Whole returns a message's most telling line for a paragraph: unwrapped, and of a readable length.
func Whole(message string) string {
	const limit = 600
	parts := splitWrapped(tellingLine(message))
	for len(parts) > 2 && len(strings.Join(parts, ": ")) > limit {
		parts = slices.Delete(parts, 1, 2)
	}
	return strings.TrimRight(shorten(strings.Join(parts, ": "), limit), ".: ")
}

// Clauses returns the errors that the most telling line of a message wraps, outermost first, less boilerplate.
func Clauses(message string) []string {
	line := tellingLine(message)
	for range 8 {
		inner := innerError(line)
		if inner == "" {
			break
		}
		line = tellingLine(inner)
	}
	var parts []string
	for _, part := range splitWrapped(dump.ReplaceAllString(line, "")) {
		part = strings.TrimSpace(rpcPrefix.ReplaceAllString(part, ""))
		if part != "" && !boilerplate.MatchString(part) {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 && line != "" {
		parts = []string{line}
	}
	if last := len(parts) - 1; last >= 0 {
		parts[last] = strings.TrimRight(parts[last], ".:, ")
	}
	return parts
}

var (
	conditionPrefix = match.MustCompile(`^(?:\w*(?:Degraded|Available|Failing|Progressing|Upgradeable): )+`)
	// logHeader is what is left before the message in a format that the index does not know.
	logHeader = match.MustCompile(`^(?:\d{4}[/-]\d\d[/-]\d\d[ T][\d:.,]+Z? )?(?:UTC |GMT )?(?:\[[\w#. :-]{1,24}\] *)*` +
		`(?:(?:\d+/\d+ )?\(\d+\) : |\d+#\d+: (?:\*\d+ )?)?`)
	// nginxRequest is the request that nginx adds to an error. Only its upstream bears on the error.
	nginxRequest = match.MustCompile(`, client: (?:.*(, upstream: "[^"]*"))?.*`)
	rpcPrefix    = match.MustCompile(`^(?:code = \w+ desc = |\(combined from similar events\))`)
	boilerplate  = match.MustCompile(
		`(?i)^(?:rpc error|error|err|fatal|failed|internal error occurred|error creating|unhandled error|` +
			`reconciler error|error from server(?: \(\w+\))?|(?:dial|read) (?:tcp|udp)|connect|connection error|transport|error while dialing|exit status \d+|timed out waiting for the condition)\.?$`,
	)
	advice = match.MustCompile(
		`(?:[.;] (?:Please |Has your |Check (?:the|that|your) |See |For more |Refer to |Visit |Further instructions|You may |Trace ID|preemption: )|` +
			` preemption: |, (?:request id|RequestID)\b).*`,
	)
	listStart    = match.MustCompile(`: *\n\s*- |( errors| messages): *\n\s*`)
	name         = match.MustCompile(`["/\d]|\w[.-]\w`)
	allIsWell    = match.MustCompile(`(?i)all master nodes are ready|no unhealthy members|all is well|logs may contain more`)
	fileMismatch = match.MustCompile(`(?:content|mode) mismatch for file:? \\*"?(/[^\s"\\:;,]+)(?:\\*")?`)
)

var (
	failureWords = strings.Fields(
		`err error errors cannot can't couldn't unable invalid denied forbidden refused timeout exceeded
		expired unauthorized x509 missing fatal panic unknown unsupported must`,
	)
	// noneCounted matches a count of failures that is zero.
	noneCounted    = match.MustCompile(`\b(?:errors|expired|failed|failures)(?:: |=)0(?:[,;\s]|\.?$)`)
	failurePhrases = []string{"could not", "not found", "no such", "timed out", "does not exist"}
)

// TellsOfFailure reports whether text is worded as an error.
func TellsOfFailure(text string) bool {
	text = noneCounted.ReplaceAllString(strings.ToLower(text), "")
	parts := func(r rune) bool { return r > 127 || !isAlphanumeric(byte(r)) && r != '\'' && r != '_' }
	for word := range strings.FieldsFuncSeq(text, parts) {
		word = strings.Trim(word, "'")
		named := strings.HasSuffix(word, "exception") || strings.HasSuffix(word, "error")
		if named || strings.HasPrefix(word, "fail") || slices.Contains(failureWords, word) {
			return true
		}
	}
	return slices.ContainsFunc(failurePhrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// WithoutFileContent cuts a report of config drift after the file's path. What follows is
// the file itself, which may be the pull secret.
func WithoutFileContent(text string) string {
	if !strings.Contains(text, "mismatch for file") {
		return text
	}
	if at := fileMismatch.FindStringIndex(text); at != nil {
		return text[:at[1]]
	}
	return text
}

var mountCommand = match.MustCompile(`(?s)\s+Mounting command: .*?\sOutput: (?:Running scope as unit\S* \S+\s+)?`)

// WithoutMountCommand joins the kubelet's report of a failed mount to what mount said. The command between them repeats the
// volume's settings, right or wrong.
func WithoutMountCommand(text string) string { return mountCommand.ReplaceAllString(text, ": ") }

// tellingLine picks the first line that gives a reason, or else the first that reports anything in words. A line that
// only leads into a list comes with the first item.
func tellingLine(message string) string {
	best, bestScore := "", -1
	message = listStart.ReplaceAllString(WithoutMountCommand(message), "$1: ")
	for line := range strings.Lines(WithoutFileContent(message)) {
		line = conditionPrefix.ReplaceAllString(strings.TrimLeft(strings.TrimSpace(line), "* "), "")
		line = advice.ReplaceAllString(logHeader.ReplaceAllString(line, ""), "")
		if strings.Contains(line, ", client: ") {
			line = nginxRequest.ReplaceAllString(line, "$1")
		}
		score := 1
		switch {
		case line == "":
			continue
		case allIsWell.MatchString(line), strings.Count(line, "{") > 3:
			score = 0
		case strings.Contains(line, ": ") && TellsOfFailure(line):
			score = 2
		}
		if score > bestScore {
			best, bestScore = line, score
		}
	}
	return best
}

var (
	// errorKey ends what stands before a quoted error: a colon, or the key of a structured log line or a JSON reply.
	errorKey = match.MustCompile(`(?:: |desc = |\b(?:err|error|[Mm]essage)=|"(?:error_description|[Mm]essage|error)": ?)$`)
	// stateReason is how operators report the conditions of what they manage: Ready=False (Reason: message).
	stateReason = match.MustCompile(`\w+=(?:False|True|Unknown) \(\w+: `)
	// reasonAndText is how they quote one without its type: KubeletNotReady (message).
	reasonAndText = match.MustCompile(`\b[A-Z][a-z]+[A-Z]\w+ \(`)
	dump          = match.MustCompile(`: \[?&?\{.{80,}`)
	listedError   = match.MustCompile(`(?:^|: )\[`)
	unusableSCC   = match.MustCompile(`Forbidden: not usable by user or serviceaccount$`)
	leadIn        = match.MustCompile(` failure=|, and Message: | with error | err = `)
)

// innerError returns the error that a line holds in quotes, in brackets or in a list, or "".
func innerError(line string) string {
	if at := stateReason.FindStringIndex(line); at != nil {
		reasons := stateReason.FindAllStringIndex(line, -1)
		for _, next := range reasons {
			if inner := untilClosed(line[next[1]:]); TellsOfFailure(inner) {
				return inner
			}
		}
		return untilClosed(line[at[1]:])
	}
	if quoted := quotedError(line); quoted != "" {
		return quoted
	}
	if at := reasonAndText.FindStringIndex(line); at != nil && len(line) > titleLength {
		if inner := untilClosed(line[at[1]:]); len(inner) > len(line)/2 {
			return inner
		}
	}
	if at := listedError.FindStringIndex(line); at != nil && strings.HasSuffix(line, "]") {
		items := splitOutside(untilClosed(line[at[1]:]), ", ")
		// Admission lists every SCC, and only those that the account may use say what is wrong with the pod.
		if usable := slices.DeleteFunc(slices.Clone(items), unusableSCC.MatchString); len(usable) > 0 && len(usable) < len(items) {
			items = usable[:1]
		}
		// What was cancelled was so for another error of the list.
		if i := slices.IndexFunc(items, func(item string) bool { return strings.HasSuffix(item, "context canceled") }); i >= 0 && i < len(items)-1 {
			items = items[i+1:]
		}
		// A wait that ran out is listed before the error that it waited on.
		for len(items) > 1 && strings.HasSuffix(items[0], "context deadline exceeded") ||
			len(items) > 1 && boilerplate.MatchString(items[0]) {
			items = items[1:]
		}
		if rest := strings.Join(items, ", "); strings.Count(rest, " ") >= 3 {
			if len(items) > 1 && strings.Contains(items[0], ": ") && strings.Contains(items[1], ": ") &&
				!strings.Contains(items[0], "[") {
				rest = items[0]
			}
			return strings.TrimPrefix(line[:at[0]]+": "+rest, ": ")
		}
	}
	if at := leadIn.FindStringIndex(line); at != nil && strings.Count(line[at[1]:], " ") >= 2 &&
		!insideBrackets(line[:at[0]]) {
		return line[at[1]:]
	}
	return ""
}

// quotedError returns the first quoted sentence that stands where an error does, unquoted.
func quotedError(line string) string {
	for from := 0; ; {
		i := strings.IndexByte(line[from:], '"')
		if i < 0 {
			return ""
		}
		from += i
		before := line[max(from-24, 0):from]
		quoted, err := strconv.QuotedPrefix(line[from:])
		if err != nil {
			if errorKey.MatchString(before) && len(line) > from+20 { // its end was cut off
				return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(line[from+1:])
			}
			return ""
		}
		inner, _ := strconv.Unquote(quoted)
		inner = strings.ToValidUTF8(inner, "\uFFFD")
		if strings.Count(inner, " ") >= 3 && errorKey.MatchString(before) && !strings.HasSuffix(before, "value: ") {
			return inner
		}
		from += len(quoted)
	}
}

var startsAsValue = match.MustCompile(`^(?:[({]|(?:"[^" ]*"|\d+(?:[KMGT]i)?\.?|true|false)(?:[ ,)]|$)|[\w./-]+=\S)`)

// splitWrapped splits a line into its wrapped errors. A colon that only leads to a value, as in "requested: pods=1",
// does not split.
func splitWrapped(line string) (parts []string) {
	for _, part := range splitOutside(line, ": ") {
		if last := len(parts) - 1; last >= 0 && (startsAsValue.MatchString(part) || strings.HasSuffix(parts[last], " for")) {
			parts[last] += ": " + part
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}

var givingUp = match.MustCompile(`^(?:[\w-]+: )?(?:[Ee]rror:|ERROR:|FATAL|[Ff]atal|panic:)|^F\d{4} |level=fatal|"command failed"`)

// GivesUp reports whether a line is worded as those with which programs exit.
func GivesUp(line string) bool { return givingUp.MatchString(line) }
