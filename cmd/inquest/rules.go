package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"inquest/internal/analysis/diagnose"
	builtin "inquest/internal/analysis/rules"
	"inquest/internal/base/match"
	"inquest/internal/view/report"
)

func (a *app) rulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules [ID]",
		Short: "List the rules, or print what one looks for",
		Example: `  inquest rules
  inquest rules drain-blocked`,
		Args: arguments(0, 1, ""),
	}
	var paths []string
	addRules(cmd, &paths)
	for _, rule := range builtin.All() {
		cmd.ValidArgs = append(cmd.ValidArgs, rule.ID)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		own, err := loadRules(paths)
		if err != nil {
			return err
		}
		rules, page := append(builtin.All(), own...), a.page()
		slices.SortFunc(rules, func(a, b *diagnose.Rule) int { return cmp.Compare(a.ID, b.ID) })
		var rows [][]string
		for _, rule := range rules {
			rows = append(rows, []string{rule.ID, rule.Summary})
			if len(args) == 1 && rule.ID == args[0] {
				report.RuleText(page, rule)
				return page.Err
			}
		}
		if len(args) == 1 {
			if meant := match.Closest(args[0], cmd.ValidArgs); meant != "" {
				return usageErrorf("no rule is called %q; did you mean %s?", args[0], meant)
			}
			return usageErrorf("no rule is called %q; inquest rules lists them", args[0])
		}
		page.Table([]string{"RULE", "FINDS"}, rows)
		return page.Err
	}
	return cmd
}
