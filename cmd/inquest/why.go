package main

import (
	"strings"

	"github.com/spf13/cobra"

	"inquest/internal/view/report"
)

func (a *app) whyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why ARCHIVE KIND/NAME",
		Short: "Follow an object's needs down to the cause of its failure",
		Long: `Print an object's health, the path down to its cause, what it needs and what needs it.
KIND NAME works too. Without -n, the name is looked for in every namespace.`,
		Example: `  inquest why must-gather.tar.gz clusterversion/version
  inquest why must-gather.tar.gz deploy/router-default -n openshift-ingress -o json`,
		Args: arguments(2, 3, "ARCHIVE and KIND/NAME"),
	}
	a.addInput(cmd)
	a.addShowSecrets(cmd)
	output := addOutput(cmd, "text", "json")
	namespace := cmd.Flags().StringP("namespace", "n", "", "look in the namespace `NAME`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a.fewEntries = true
		c, err := a.openCase(cmd.Context(), args[0], nil)
		if err != nil {
			return err
		}
		defer c.Close()
		object, err := c.FindObject(strings.Join(args[1:], "/"), *namespace)
		if err != nil {
			return err
		}
		why, r, page := c.Why(cmd.Context(), object), report.Of(c), a.page()
		if output.value == "json" {
			return r.WhyJSON(a.out, why)
		}
		r.WhyText(page, why)
		return page.Err
	}
	return cmd
}
