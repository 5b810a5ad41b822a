package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"inquest/index"
	"inquest/internal/diff"
	"inquest/internal/mask"
	"inquest/internal/report"
)

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff BEFORE AFTER | diff ARCHIVE mc/A mc/B",
		Short: "Print what changed between two gathers, or two MachineConfigs",
		Example: `  inquest diff before.tar.gz must-gather.tar.gz
  inquest diff must-gather.tar.gz mc/00-master mc/00-worker`,
		Args: arguments(2, 3, "BEFORE and AFTER"),
	}
	a.addLimits(cmd)
	a.addShowSecrets(cmd)
	var rules []string
	addRules(cmd, &rules)
	output := addOutput(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var d *diff.Diff
		if len(args) == 3 {
			d, err = a.diffObjects(cmd.Context(), args[0], args[1:])
		} else {
			d, err = a.diffGathers(cmd.Context(), args, rules)
		}
		if err != nil {
			return err
		}
		if output.value == "json" {
			return report.WriteJSON(a.out, d, "  ")
		}
		page := a.page()
		d.Text(page)
		return page.Err
	}
	return cmd
}

func (a *app) masker(indexes ...*index.Index) *report.Report {
	r := report.New(indexes[0], true)
	if !a.showSecrets {
		r.Masker = mask.New(indexes...)
	}
	return r
}

func (a *app) diffGathers(ctx context.Context, paths, rules []string) (*diff.Diff, error) {
	var sides [2]diff.Gather
	for i, path := range paths {
		c, d, err := a.examine(ctx, path, rules)
		if err != nil {
			return nil, err
		}
		defer c.Close()
		sides[i] = diff.Gather{Index: c.Index, Diagnosis: d}
	}
	before, after := sides[0], sides[1]
	if x, y := before.Cluster.ID, after.Cluster.ID; x != y && x != "" && y != "" {
		a.warn("these are different clusters: %s and %s", x, y)
	} else if after.Now < before.Now {
		a.warn("%s is older than %s; BEFORE comes first", paths[1], paths[0])
	}
	return diff.Gathers(before, after, a.masker(before.Index, after.Index))
}

func (a *app) diffObjects(ctx context.Context, path string, names []string) (*diff.Diff, error) {
	if !strings.Contains(names[0], "/") || !strings.Contains(names[1], "/") {
		return nil, usageErrorf("name the two objects as mc/NAME")
	}
	ix, err := a.open(ctx, path, nil)
	if err != nil {
		return nil, err
	}
	defer ix.Close()
	var objects [2]*index.Object
	for i, r := range requestsOf(names) {
		kind, err := findKind(ix, r.kind)
		if err != nil {
			return nil, err
		}
		objects[i] = ix.Object(kind.Ref("", r.name))
		if objects[i] == nil {
			return nil, notFoundf("%s: not found among the archive's cluster-scoped objects", names[i])
		}
	}
	return diff.Objects(diff.Gather{Index: ix}, objects[0], objects[1], a.masker(ix))
}
