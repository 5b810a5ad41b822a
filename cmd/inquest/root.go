package main

import (
	"cmp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"inquest/internal/base/match"
	"inquest/tui"
)

// version is set by the Makefile.
var version string

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return cmp.Or(version, "devel")
}

func (a *app) rootCommand() *cobra.Command {
	opts := new(diagnoseFlags)
	root := &cobra.Command{
		Use:   "inquest ARCHIVE",
		Short: "Say what went wrong in an OpenShift must-gather",
		Long: `inquest reads a must-gather as it is, puts all that happened on one timeline, and says what
went wrong first and what followed, with the file and line behind every claim.

ARCHIVE is a tarball, a zip, a folder, a single YAML or log file, or - for standard input.
Without a command, inquest opens the terminal UI, or prints the diagnosis where stdout is no terminal.

Exit codes: 0 done; 1 nothing could be done; 2 bad flags, query or rules; 3 done, but part of
the input is damaged; 4 a finding reached --fail-on; 5 grep, logs or get NAME found nothing.`,
		Example: `  inquest must-gather.tar.gz
  inquest diagnose must-gather.tar.gz
  inquest demo`,
		Version: buildVersion(), Args: arguments(1, 1, "ARCHIVE"), SilenceErrors: true, SilenceUsage: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := unknownWord(cmd, args[0]); err != nil {
				return err
			}
			return a.explore(cmd, args[0], opts)
		},
	}
	root.SetOut(a.out)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if word := cmd.Flags().Arg(0); !cmd.HasParent() && slices.Contains(ocCommands, word) {
			return unknownWord(cmd, word)
		}
		return usageErrorf("%v; see %s --help", err, cmd.CommandPath())
	})
	a.addDiagnoseFlags(root, opts)
	root.Flags().String("marks", "", "add the marks saved in `FILE` to those kept for the cluster")
	root.AddCommand(
		a.diagnoseCommand(),
		a.whyCommand(),
		a.timelineCommand(),
		a.relatedCommand(),
		a.exportCommand(),
		a.reportCommand(),
		a.notesCommand(),
		a.getCommand(),
		a.describeCommand(),
		a.showCommand(),
		a.logsCommand(),
		a.grepCommand(),
		a.auditCommand(),
		a.diffCommand(),
		a.batchCommand(),
		a.rulesCommand(),
		a.demoCommand(),
		a.useCommand(),
		a.mcpCommand(),
		a.serveCommand(),
	)
	a.allowCurrentArchive(root)
	for _, cmd := range root.Commands() {
		a.allowCurrentArchive(cmd)
	}
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  inquest completion bash"
	}
	return root
}

// ocCommands are those of oc that can read a gather, and that inquest does not have.
var ocCommands = strings.Fields("adm api-resources api-versions auth cluster-info events extract project projects rollout status whoami")

// unknownWord returns an error for a first argument that is neither a file nor meant to be one.
func unknownWord(root *cobra.Command, word string) error {
	var names []string
	for _, sub := range root.Commands() {
		names = append(names, sub.Name())
	}
	switch meant := match.Closest(word, names); {
	case exists(word):
	case slices.Contains(ocCommands, word):
		return usageErrorf("%s is a command of oc, which can read a gather: inquest serve ARCHIVE -- oc %[1]s ...", word)
	case meant != "":
		return usageErrorf("%q is no command and no file; did you mean %s?", word, meant)
	case !strings.ContainsAny(word, `./\`):
		return usageErrorf("%q is no command and no file; see inquest --help", word)
	}
	return nil
}

// explore opens the terminal UI, unless there is no terminal or the flags ask for a printed answer.
func (a *app) explore(cmd *cobra.Command, path string, opts *diagnoseFlags) error {
	if terminalWidth(a.stdout) == 0 || cmd.Flags().Changed("output") || opts.failOn.value != "" || opts.all {
		return a.diagnose(cmd.Context(), path, opts)
	}
	if _, err := loadRules(opts.rules); err != nil {
		return err
	}
	saved := marksFlag{}
	saved.path, _ = cmd.Flags().GetString("marks") // demo has no such flag
	if err := saved.read(); err != nil {
		return err
	}
	options, err := a.caseOptions()
	if err != nil {
		return err
	}
	damaged, err := tui.Run(cmd.Context(), tui.Options{
		Paths: a.input.paths(path), Index: options.Index, Rules: opts.rules, Title: opts.title, Marks: saved.path,
		ShowSecrets: a.privacy.showSecrets, Anonymize: a.privacy.anonymize, AnonymizeMap: a.privacy.keyPath,
	})
	a.privacy.keyPath = "" // the UI has written it
	if damaged {
		a.status = exitDamaged
	}
	return err
}

// arguments checks the number of arguments. most is -1 for any number.
func arguments(least, most int, names string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageErrorf("%s needs %s; see %[1]s --help", cmd.CommandPath(), names)
		case most >= 0 && len(args) > most && !cmd.HasParent():
			if slices.Contains(ocCommands, args[0]) {
				return unknownWord(cmd, args[0])
			}
			if suggestions := cmd.SuggestionsFor(args[0]); len(suggestions) > 0 {
				return usageErrorf("unknown command %q; did you mean %s?", args[0], suggestions[0])
			}
			return usageErrorf("unknown command %q, or more than one ARCHIVE (add others with --with); see inquest --help", args[0])
		case most >= 0 && len(args) > most:
			return usageErrorf("unexpected argument %q; see %s --help", args[most], cmd.CommandPath())
		}
		return nil
	}
}
