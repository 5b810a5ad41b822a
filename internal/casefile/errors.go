package casefile

import (
	"errors"
	"fmt"
)

// An error of a question may wrap one of these, so that a front end can tell the asker's slip from a failure.
var (
	// ErrInvalid is for a question that is badly put.
	ErrInvalid = errors.New("invalid question")
	// ErrNotFound is for a question about something that the case does not hold.
	ErrNotFound = errors.New("not found")
)

// A questionError is of one of the kinds above, without saying so in its text.
type questionError struct {
	kind    error
	message string
}

func (e *questionError) Error() string { return e.message }
func (e *questionError) Unwrap() error { return e.kind }

// Invalidf returns an error that is ErrInvalid.
func Invalidf(format string, args ...any) error {
	return &questionError{kind: ErrInvalid, message: fmt.Sprintf(format, args...)}
}

// NotFoundf returns an error that is ErrNotFound.
func NotFoundf(format string, args ...any) error {
	return &questionError{kind: ErrNotFound, message: fmt.Sprintf(format, args...)}
}
