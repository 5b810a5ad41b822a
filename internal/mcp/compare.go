package mcp

import (
	"context"
	"errors"

	"inquest/internal/casefile"
	"inquest/internal/casefile/diff"
)

type diffQuestion struct {
	Archive   string `json:"archive,omitempty" jsonschema:"the path of another gather to compare the open one with"`
	Before    string `json:"before,omitempty" jsonschema:"KIND/NAME, to compare two objects in place of gathers"`
	After     string `json:"after,omitempty" jsonschema:"KIND/NAME"`
	Namespace string `json:"namespace,omitempty"`
	paging
}

func (q diffQuestion) answer(ctx context.Context, c *casefile.Case, a *answer) error {
	switch {
	case (q.Archive == "") == (q.Before == "" && q.After == ""):
		return errors.New("give an archive, or else before and after")
	case q.Archive != "":
		if err := checkPath(q.Archive); err != nil {
			return err
		}
		return diff.With(ctx, c, q.Archive, a.Diff)
	}
	d, err := diff.Named(c, q.Before, q.After, q.Namespace)
	if err != nil {
		return err
	}
	a.Diff(d)
	return a.Err
}
