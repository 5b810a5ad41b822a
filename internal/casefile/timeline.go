package casefile

import (
	"context"
	"fmt"
	"strings"

	"inquest/index"
)

// Timeline returns the entries that match q, in time order.
func (c *Case) Timeline(ctx context.Context, q *index.Query) ([]*index.Entry, error) {
	return c.Filter(ctx, q)
}

// Entry returns the one entry whose id starts with prefix.
func (c *Case) Entry(prefix string) (*index.Entry, error) {
	prefix = strings.ToLower(prefix)
	var found *index.Entry
	for _, e := range c.Entries() {
		if !strings.HasPrefix(e.ID.String(), prefix) {
			continue
		}
		if found != nil {
			return nil, Invalidf("several ids start with %q; give more of it", prefix)
		}
		found = e
	}
	if found == nil {
		return nil, fmt.Errorf("no entry has the id %q; timeline prints the ids", prefix)
	}
	return found, nil
}

// RelatedTo returns the entry whose id starts with prefix, and at most limit of its links, the strongest first.
func (c *Case) RelatedTo(prefix string, limit int) (*index.Entry, []index.Link, error) {
	e, err := c.Entry(prefix)
	if err != nil {
		return nil, nil, err
	}
	return e, c.Related(e, limit), nil
}
