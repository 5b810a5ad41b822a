package main

import (
	"github.com/spf13/cobra"

	"inquest/internal/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp [ARCHIVE]",
		Short: "Serve a case to an AI assistant, by the Model Context Protocol",
		Long: `Serve a case to an AI assistant, by the Model Context Protocol on standard input and output. The tools
are named as the commands are, and only read. Every answer is masked. Without ARCHIVE, the server starts with
the current archive of inquest use, if there is one; the assistant can open another.`,
		Example: "  inquest mcp must-gather.tar.gz --anonymize < /dev/null",
		Args:    arguments(0, 1, ""),
	}
	a.addInput(cmd)
	a.addAnonymize(cmd)
	var rules []string
	addRules(cmd, &rules)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if len(args) == 0 {
			args = a.withArchive(nil, func(args []string) bool { return len(args) == 1 })
		}
		if err := a.checkOutputs(cmd, args); err != nil {
			return err
		}
		// A client ends its server with a signal, so the way back from stand-ins cannot wait for the end.
		opts := mcp.Options{Version: buildVersion(), Answered: a.privacy.writeKey}
		if len(args) == 1 {
			opts.Paths = a.input.paths(args[0])
		} else if len(a.input.with) > 0 {
			return usageErrorf("--with needs ARCHIVE")
		}
		if opts.Case, err = a.caseOptions(); err != nil {
			return err
		}
		if opts.Case.Rules, err = loadRules(rules); err != nil {
			return err
		}
		return mcp.Serve(cmd.Context(), a.stdin, a.stdout, opts)
	}
	return cmd
}
