package main

import (
	"context"

	"github.com/spf13/cobra"

	"inquest/internal/view/report"
	"inquest/internal/view/show"
)

func (a *app) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show ARCHIVE [TOPIC]",
		Short: "Sum up etcd, certificates, nodes, a rollout, operators and more",
		Long: `Sum up one part of the cluster's state: an answer first, then its tables. Without TOPIC, list the
topics. -o wide adds the lesser columns and all rows; -o json has them all, each with its file and line.`,
		Example: `  inquest show must-gather.tar.gz
  inquest show must-gather.tar.gz etcd
  inquest show must-gather.tar.gz rollout -o wide
  inquest show must-gather.tar.gz certs -o json`,
		Args: arguments(1, 2, "ARCHIVE"),
	}
	a.addInput(cmd)
	a.addShowSecrets(cmd)
	output := addOutput(cmd, "text", "wide", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 2 {
			return a.show(cmd.Context(), args[0], args[1], output.value)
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

func (a *app) show(ctx context.Context, path, topic, format string) error {
	if _, err := show.FindTopic(topic); err != nil {
		return err
	}
	c, err := a.openCase(ctx, path, nil)
	if err != nil {
		return err
	}
	defer c.Close()
	summary, err := show.Summarize(ctx, c, topic)
	if err != nil {
		return err
	}
	if format == "json" {
		return report.TopicJSON(a.out, summary)
	}
	page := a.page()
	page.Topic(summary, format == "wide")
	return page.Err
}
