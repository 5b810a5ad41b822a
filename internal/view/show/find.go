package show

import (
	"cmp"
	"context"
	"strings"

	"inquest/internal/analysis/readiness"
	"inquest/internal/base/match"
	"inquest/internal/casefile"
)

// Names returns the names of the topics.
func Names() (names []string) {
	for _, t := range Topics() {
		names = append(names, t.Name)
	}
	return names
}

// FindTopic returns the topic of a name, or suggests one.
func FindTopic(name string) (*Topic, error) {
	names := Names()
	for _, t := range Topics() {
		if strings.EqualFold(t.Name, name) {
			return t, nil
		}
	}
	if meant := match.Closest(name, names); meant != "" {
		return nil, casefile.Invalidf("there is no topic %q; did you mean %s?", name, meant)
	}
	return nil, casefile.Invalidf("there is no topic %q; use one of %s", name, strings.Join(names, ", "))
}

// Summarize sums up one topic of the cluster's state.
func Summarize(ctx context.Context, c *casefile.Case, topic string, opts Options) (*Summary, error) {
	t, err := FindTopic(topic)
	if err = cmp.Or(err, opts.Check(topic)); err != nil {
		return nil, err
	}
	return t.Summarize(ctx, c.Index, opts)
}

// Check reports options that do not fit the topic.
func (o Options) Check(topic string) error {
	switch {
	case o.To == "":
	case !strings.EqualFold(topic, Readiness.Name):
		return casefile.Invalidf("only the topic %s takes a version", Readiness.Name)
	case !readiness.IsVersion(o.To):
		return casefile.Invalidf("%q is no version, such as 4.19 or 4.18.12", o.To)
	}
	return nil
}
