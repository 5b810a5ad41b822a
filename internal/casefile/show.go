package casefile

import (
	"context"
	"strings"

	"inquest/internal/match"
	"inquest/internal/show"
)

// FindTopic returns the topic of a name, or suggests one.
func FindTopic(name string) (*show.Topic, error) {
	var names []string
	for _, t := range show.Topics() {
		if strings.EqualFold(t.Name, name) {
			return t, nil
		}
		names = append(names, t.Name)
	}
	if meant := match.Closest(name, names); meant != "" {
		return nil, invalidf("there is no topic %q; did you mean %s?", name, meant)
	}
	return nil, invalidf("there is no topic %q; use one of %s", name, strings.Join(names, ", "))
}

// Show sums up one topic of the cluster's state.
func (c *Case) Show(ctx context.Context, topic string) (*show.Summary, error) {
	t, err := FindTopic(topic)
	if err != nil {
		return nil, err
	}
	return t.Summarize(ctx, c.Index)
}
