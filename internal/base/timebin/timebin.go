// Package timebin divides a stretch of time into bins of a round width.
package timebin

import "time"

// A Scale is bins of one width, from Start on. T counts nanoseconds.
type Scale[T ~int64] struct {
	Start T
	Width time.Duration
}

var widths = []time.Duration{
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 6 * time.Hour, 12 * time.Hour, day, 2 * day, 7 * day, 30 * day, 365 * day, 3650 * day,
}

const day = 24 * time.Hour

// Over returns the finest scale on which first to last take no more than most bins.
func Over[T ~int64](first, last T, most int) (s Scale[T]) {
	for _, width := range widths {
		s = Scale[T]{Start: first - first%T(width), Width: width}
		if s.Bin(last) < most {
			break
		}
	}
	return s
}

// Bin returns the number of the bin that t falls in, from 0.
func (s Scale[T]) Bin(t T) int { return int((t - s.Start) / T(s.Width)) }

// From returns the start of a bin.
func (s Scale[T]) From(bin int) T { return s.Start + T(bin)*T(s.Width) }
