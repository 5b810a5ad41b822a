package index

import (
	"context"
	"iter"

	"inquest/index/internal/logstore"
)

// A Search reads the lines of several logs as one log, in time order.
type Search struct {
	Logs []*Log
	// From is the first position to yield. Backward yields the lines before it instead, newest first.
	From     Position
	Backward bool
	// Prefilter and Match, if set, choose blocks of text and then lines. They are
	// called concurrently, and must not keep what they are given.
	Prefilter func(text string) bool
	Match     func(*Line) bool
}

// A Position is a place among the lines of all logs. With only Time set, it
// comes before every line of that time.
type Position struct {
	Time      Time
	log, line int
}

// Next returns the first place after p.
func (p Position) Next() Position { return Position{Time: p.Time, log: p.log, line: p.line + 1} }

// Compare orders positions as a Search does.
func (p Position) Compare(q Position) int { return p.inStore().Compare(q.inStore()) }

func (p Position) inStore() logstore.Position {
	return logstore.Position{Time: int64(p.Time), Log: p.log, Line: p.line}
}

// searchLogs has the log store run s.
func searchLogs(ctx context.Context, s Search, workers int) iter.Seq2[Line, error] {
	search := logstore.Search{From: s.From.inStore(), Backward: s.Backward, Prefilter: s.Prefilter, Workers: workers}
	owners := make(map[*logstore.Log]*Log, len(s.Logs))
	for _, log := range s.Logs {
		search.Logs = append(search.Logs, log.store)
		owners[log.store] = log
	}
	if s.Match != nil {
		search.NewMatch = func(stored *logstore.Log) func(*logstore.Line) bool {
			log, line := owners[stored], new(Line)
			return func(l *logstore.Line) bool {
				*line = log.line(l)
				if !s.Match(line) {
					return false
				}
				// Only lines that match are masked, as most do not. They must not match for their credential.
				payload := line.Payload
				*line = maskedLine(*line)
				return line.Payload == payload || s.Match(line)
			}
		}
	}
	return func(yield func(Line, error) bool) {
		for line, err := range search.Lines(ctx) {
			if err != nil {
				yield(Line{}, err)
				return
			}
			if !yield(maskedLine(owners[line.Log].line(&line)), nil) {
				return
			}
		}
	}
}
