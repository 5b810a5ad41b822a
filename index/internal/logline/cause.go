package logline

// Cause picks, from the last lines that a program wrote, the one that says why it
// died: a panic, else a fatal error, else an error near the end. It returns "" for none.
func Cause(text string) string {
	const nearEnd = 10
	var fatal, lastError string
	sinceError := 0
	var s Scanner
	s.Reset(text, 1, false)
	for s.Next() {
		switch {
		case s.Level == Panic:
			return s.Text
		case s.Level >= Error:
			s.Text = s.Unfolded()
			lastError, sinceError = s.Message(), 0
			if s.Level == Fatal {
				fatal = lastError
			}
		case s.Time != 0:
			sinceError++
		}
	}
	if fatal != "" || sinceError > nearEnd {
		return fatal
	}
	return lastError
}
