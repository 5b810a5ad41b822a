package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"inquest/index"
	"inquest/internal/casefile"
	"inquest/internal/casefile/diff"
	"inquest/internal/view/report"
)

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff BEFORE AFTER | diff ARCHIVE KIND/A KIND/B",
		Short: "Print what changed between two gathers, or two objects",
		Example: `  inquest diff before.tar.gz must-gather.tar.gz
  inquest diff must-gather.tar.gz mc/00-master mc/00-worker`,
		Long: `Print what changed between two gathers, or two objects of one. YAML and JSON in a ConfigMap are compared field
by field. The current archive of inquest use stands in for BEFORE or ARCHIVE.
A file that others may not read on a node is only said to have changed.`,
		Args: arguments(1, 3, "BEFORE and AFTER"),
	}
	a.addLimits(cmd)
	a.addShowSecrets(cmd)
	var rules []string
	addRules(cmd, &rules)
	namespace := cmd.Flags().StringP("namespace", "n", "", "the objects' `NAMESPACE`, where their names are not unique")
	output := addOutput(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if len(args) == 1 || len(args) == 2 && isObjectName(args[0]) && isObjectName(args[1]) {
			args = a.withArchive(args, func(completed []string) bool { return len(completed) > len(args) })
		}
		if err := arguments(2, 3, "BEFORE and AFTER")(cmd, args); err != nil {
			return err
		}
		if err := a.checkOutputs(cmd, args); err != nil {
			return err
		}
		var d *diff.Diff
		if len(args) == 3 {
			d, err = a.diffObjects(cmd.Context(), args[0], args[1:], *namespace)
		} else {
			d, err = a.diffGathers(cmd.Context(), args, rules)
		}
		if err != nil {
			return err
		}
		if output.value == "json" {
			return report.DiffJSON(a.out, d)
		}
		page := a.page()
		page.Diff(d)
		return page.Err
	}
	return cmd
}

// isObjectName tells KIND/NAME from the path of an archive.
func isObjectName(arg string) bool {
	return strings.Count(arg, "/") == 1 && !exists(arg) && !looksLikeArchive(arg)
}

func (a *app) diffGathers(ctx context.Context, paths, rulePaths []string) (*diff.Diff, error) {
	rules, err := loadRules(rulePaths)
	if err != nil {
		return nil, err
	}
	opts, err := a.caseOptions()
	if err != nil {
		return nil, err
	}
	opts.Rules = rules
	reading := opts // masking waits until both sides are known
	reading.RawOnly, reading.Anonymize = true, false
	var sides []*index.Index
	for _, path := range paths {
		c, err := a.openWith(ctx, path, reading)
		if err != nil {
			return nil, err
		}
		defer c.Close()
		sides = append(sides, c.Raw)
	}
	before, after := casefile.Together(sides[0], sides[1], opts)
	a.anonymized.Anonymizer = after.Anonymizer
	a.runRules(ctx, before)
	a.runRules(ctx, after)
	if x, y := before.Cluster.ID, after.Cluster.ID; x != y && x != "" && y != "" {
		a.warn("these are different clusters: %s and %s", x, y)
	} else if after.Now < before.Now {
		a.warn("%s is older than %s; BEFORE comes first", paths[1], paths[0])
	}
	return diff.Gathers(ctx, before, after)
}

func (a *app) diffObjects(ctx context.Context, path string, names []string, namespace string) (*diff.Diff, error) {
	if !strings.Contains(names[0], "/") || !strings.Contains(names[1], "/") {
		return nil, usageErrorf("name the two objects as KIND/NAME")
	}
	c, err := a.openCase(ctx, path, nil)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return diff.Named(c, names[0], names[1], namespace)
}
