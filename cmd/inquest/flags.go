package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"inquest/index"
	"inquest/internal/base/match"
)

// A choice is a flag with a fixed set of values. A value that ends in "=" takes any text after it.
type choice struct {
	// several lets it take a list, with commas.
	several bool
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	words := []string{value}
	if c.several {
		words = strings.Split(value, ",")
	}
	for _, word := range words {
		if !slices.ContainsFunc(c.allowed, func(allowed string) bool {
			return word == allowed || strings.HasSuffix(allowed, "=") && strings.HasPrefix(word, allowed)
		}) {
			return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
		}
	}
	c.value = value
	return nil
}

func addChoice(cmd *cobra.Command, name, short, usage string, allowed ...string) *choice {
	c := &choice{allowed: allowed}
	cmd.Flags().VarP(c, name, short, usage)
	// It fails only for a flag that is missing or already has a completion.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
	return c
}

// addOutput adds -o. Its default is the first format.
func addOutput(cmd *cobra.Command, formats ...string) *choice {
	return addChoice(cmd, "output", "o", "output format (default "+formats[0]+")", formats...)
}

// A size is a flag such as 512MiB or 2G. Zero stands for the default.
type size int64

var sizeSyntax = match.MustCompile(`^(\d+(?:\.\d+)?) ?(?:([kmgt])(i?b?)|b?)$`)

func (s *size) String() string { return strings.TrimPrefix(strconv.FormatInt(int64(*s), 10), "0") }
func (s *size) Type() string   { return "SIZE" }

func (s *size) Set(value string) error {
	groups := sizeSyntax.FindStringSubmatch(strings.ToLower(value))
	if groups == nil {
		return errors.New("write a size such as 512MiB or 2G")
	}
	number, prefix, suffix := groups[1], groups[2], groups[3]
	n, _ := strconv.ParseFloat(number, 64)
	unit := 1024.0
	if suffix == "b" {
		unit = 1000
	}
	if prefix != "" {
		n *= math.Pow(unit, float64(strings.Index("kmgt", prefix)+1))
	}
	*s = size(max(min(n, 1<<62), 1))
	return nil
}

func addQuery(cmd *cobra.Command) *string {
	query := cmd.Flags().StringP("query", "q", "", "keep what matches `QUERY`, such as 'operator:etcd sev:warning since:-1h'")
	_ = cmd.RegisterFlagCompletionFunc("query", completeQuery) // it fails only for a flag that already has a completion
	return query
}

// parseQuery runs before the archive is read, so that a slip costs no time.
func (a *app) parseQuery(text string) (*index.Query, error) {
	q, err := index.ParseQuery(text)
	if bad, ok := errors.AsType[*index.QueryError](err); ok {
		return nil, usageErrorf("bad query: %v\n%s", bad, bad.Pointer())
	} else if err != nil {
		return nil, err
	}
	for _, hint := range q.Hints {
		a.warn("%s", hint)
	}
	return q, nil
}
