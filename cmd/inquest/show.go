package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"inquest/internal/analysis/readiness"
	"inquest/internal/view/report"
	"inquest/internal/view/show"
)

func (a *app) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show ARCHIVE [TOPIC]",
		Short: "Sum up the cluster, what is customised, whether it is safe to update, etcd and more",
		Long: `Sum up one part of the cluster's state: an answer first, then its tables. Without TOPIC, list the
topics. -o wide adds the lesser columns and all rows; -o json has them all, each with its file and line.`,
		Example: `  inquest show must-gather.tar.gz
  inquest show must-gather.tar.gz overview
  inquest show must-gather.tar.gz readiness --to 4.14 --fail-on blocked
  inquest show must-gather.tar.gz rollout -o wide
  inquest show must-gather.tar.gz certs -o json`,
		Args: arguments(1, 2, "ARCHIVE"),
	}
	a.addInput(cmd)
	a.addShowSecrets(cmd)
	output := addOutput(cmd, "text", "wide", "json")
	failOn := addChoice(cmd, "fail-on", "", "for readiness, exit with 4 if the verdict is this or worse", "risky", "blocked")
	var opts show.Options
	cmd.Flags().StringVar(&opts.To, "to", "", "for readiness, the `VERSION` to update to (default: the next minor release)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if (failOn.value != "" || opts.To != "") && !strings.EqualFold(args[len(args)-1], show.Readiness.Name) {
			return usageErrorf("--to and --fail-on are for the topic %s", show.Readiness.Name)
		}
		if len(args) == 2 {
			return a.show(cmd.Context(), args[0], args[1], opts, output.value, failOn.value)
		}
		if _, err := show.FindTopic(args[0]); err == nil && !exists(args[0]) {
			return usageErrorf("%s needs ARCHIVE before the topic; see %[1]s --help", cmd.CommandPath())
		}
		if output.value == "json" {
			return report.TopicsJSON(a.out)
		}
		page := a.page()
		page.Topics()
		return page.Err
	}
	return cmd
}

func (a *app) show(ctx context.Context, path, topic string, opts show.Options, format, failOn string) error {
	_, err := show.FindTopic(topic)
	if err = cmp.Or(err, opts.Check(topic)); err != nil {
		return err
	}
	c, err := a.openCase(ctx, path, nil)
	if err != nil {
		return err
	}
	defer c.Close()
	summary, err := show.Summarize(ctx, c, topic, opts)
	if err != nil {
		return err
	}
	if failOn != "" && (summary.Verdict == readiness.Blocked || summary.Verdict.String() == failOn) {
		a.status = exitFindings
	}
	if format == "json" {
		return report.TopicJSON(a.out, summary)
	}
	page := a.page()
	page.Topic(summary, format == "wide")
	return page.Err
}
