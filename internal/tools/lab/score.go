package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"inquest/internal/casefile"
	"inquest/internal/testing/score"
	"inquest/internal/tools/lab/answers"
)

// A judged gather is one moment of one case.
type judged struct {
	moment, name string
	answer       answers.Case
	score.Result
}

func judgeFolder(ctx context.Context, folder string) (gathers []judged, err error) {
	set, err := answers.Read(folder)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		for _, moment := range answers.Moments {
			c, err := casefile.Open(ctx, []string{filepath.Join(folder, moment, name)}, casefile.Options{})
			if err != nil {
				return nil, err
			}
			gathers = append(gathers, judged{moment, name, set[name], score.Judge(c.Diagnose(ctx), set[name].Truth)})
			c.Close()
		}
	}
	return gathers, ctx.Err()
}

func scoreFolder(ctx context.Context, w io.Writer, folder string, list bool) error {
	gathers, err := judgeFolder(ctx, folder)
	if err != nil {
		return err
	}
	if list {
		for _, g := range gathers {
			fmt.Fprintf(w, "%s/%s: %s\n    truth: %s\n", g.moment, g.name, g.Result, g.answer.Summary)
		}
		fmt.Fprintln(w)
	}
	return writeTables(w, gathers)
}

// writeTables counts each gather once in each table. What was created broken has tables of its own.
func writeTables(w io.Writer, gathers []judged) error {
	tables := []struct {
		title   string
		heading func(judged) string
	}{
		{"change", func(g judged) string {
			if len(g.answer.Culprits) == 0 {
				return "healthy"
			}
			return cmp.Or(g.answer.Change, "not recorded")
		}},
		{"confidence", func(g judged) string {
			if g.First == nil {
				return "no finding"
			}
			return g.First.Confidence.String()
		}},
		{"gather", func(g judged) string { return g.moment }},
	}
	for _, createdBroken := range []bool{false, true} {
		for _, table := range tables {
			tally := score.Tally{}
			for _, g := range gathers {
				if g.answer.CreatedBroken == createdBroken {
					tally.Add(table.heading(g), g.Result)
				}
			}
			if createdBroken {
				table.title = "created broken: " + table.title
			}
			if len(tally) == 0 {
				continue
			}
			if err := tally.Write(w, table.title); err != nil {
				return err
			}
			fmt.Fprintln(w)
		}
	}
	blamed := 0
	for _, g := range gathers {
		if g.BlamesHarmless {
			blamed++
		}
	}
	_, err := fmt.Fprintf(w, "A harmless edit is blamed in %d of %d gathers.\n", blamed, len(gathers))
	return err
}
