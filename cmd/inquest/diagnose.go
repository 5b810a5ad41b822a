package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"inquest/internal/analysis/diagnose"
	builtin "inquest/internal/analysis/rules"
	"inquest/internal/casefile"
	"inquest/internal/view/report"
)

type diagnoseFlags struct {
	output, failOn *choice
	rules          []string
	all            bool
	title          string // for the UI, in place of the path
}

func (a *app) diagnoseCommand() *cobra.Command {
	opts := new(diagnoseFlags)
	cmd := &cobra.Command{
		Use:   "diagnose ARCHIVE",
		Short: "Print the cluster's summary and each chain of faults from its root cause",
		Example: `  inquest diagnose must-gather.tar.gz
  inquest diagnose must-gather.tar.gz -o json --fail-on critical`,
		Args: arguments(1, 1, "ARCHIVE"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.diagnose(cmd.Context(), args[0], opts) },
	}
	a.addDiagnoseFlags(cmd, opts)
	return cmd
}

func (a *app) addDiagnoseFlags(cmd *cobra.Command, opts *diagnoseFlags) {
	a.addInput(cmd)
	a.addShowSecrets(cmd)
	addRules(cmd, &opts.rules)
	opts.output, opts.failOn = addOutput(cmd, "text", "json"), addFailOn(cmd)
	cmd.Flags().BoolVar(&opts.all, "all", false, "show info findings and all evidence")
}

func addRules(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVar(paths, "rules", nil, "add your own rules from `FILE`, or a folder; repeatable")
}

// loadRules counts a bad rules file as a mistake of usage.
func loadRules(paths []string) ([]*diagnose.Rule, error) {
	rules, err := builtin.Load(paths...)
	if err != nil {
		return nil, usageErrorf("%v", err)
	}
	return rules, nil
}

func addFailOn(cmd *cobra.Command) *choice {
	return addChoice(cmd, "fail-on", "", "exit with 4 if a finding is this severe", "warning", "critical")
}

func reaches(d *diagnose.Diagnosis, failOn *choice) bool {
	least, set := diagnose.ParseSeverity(failOn.value)
	return set && slices.ContainsFunc(d.Findings, func(f *diagnose.Finding) bool { return f.Severity >= least })
}

// examine opens an archive and runs the rules on it.
func (a *app) examine(ctx context.Context, path string, rulePaths []string) (*casefile.Case, *diagnose.Diagnosis, error) {
	rules, err := loadRules(rulePaths)
	if err != nil {
		return nil, nil, err
	}
	c, err := a.openCase(ctx, path, nil, rules...)
	if err != nil {
		return nil, nil, err
	}
	return c, a.runRules(ctx, c), nil
}

// runRules diagnoses c, and lists on stderr the rules that could not finish.
func (a *app) runRules(ctx context.Context, c *casefile.Case) *diagnose.Diagnosis {
	d := c.Diagnose(ctx)
	a.listProblems(c, d.Problems[len(c.Problems):])
	return d
}

func (a *app) diagnose(ctx context.Context, path string, opts *diagnoseFlags) error {
	a.fewEntries = true
	c, d, err := a.examine(ctx, path, opts.rules)
	if err != nil {
		return err
	}
	defer c.Close()
	if reaches(d, opts.failOn) {
		a.status = exitFindings
	}
	r := report.Of(c)
	if opts.output.value == "json" {
		return r.DiagnosisJSON(a.out, d)
	}
	page := a.page()
	r.DiagnosisText(page, d, opts.all)
	return page.Err
}
