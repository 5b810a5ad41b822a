package main

import (
	"bytes"
	"cmp"
	"io"
	"os"

	"github.com/spf13/cobra"

	"inquest/internal/demo"
)

func (a *app) demoCommand() *cobra.Command {
	opts := new(diagnoseFlags)
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Open a made-up cluster with a fault in it",
		Long:  "Open a made-up cluster with a fault in it. By default that is an update blocked by a leftover MachineConfig.",
		Example: `  inquest demo
  inquest demo --list
  inquest demo --scenario drain-blocked --save drain.tar.gz`,
		Args: arguments(0, 0, ""),
	}
	a.addDiagnoseFlags(cmd, opts)
	name := cmd.Flags().String("scenario", "", "the fault, by `NAME`; or by its alias in --list")
	save := cmd.Flags().String("save", "", "write the cluster to `FILE` as a .tar.gz instead of opening it")
	list := cmd.Flags().Bool("list", false, "list the scenarios")
	var names []string
	var rows [][]string
	for _, s := range demo.Scenarios() {
		names, rows = append(names, s.Name), append(rows, []string{s.Name, s.Incident, s.Story})
	}
	_ = cmd.RegisterFlagCompletionFunc("scenario", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)) // the flag is there
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if page := a.page(); *list {
			page.Table([]string{"SCENARIO", "ALIAS", "WHAT HAPPENS"}, rows)
			return page.Err
		}
		scenario, ok := demo.Find(cmp.Or(*name, "C"))
		if !ok {
			return usageErrorf("no scenario is called %q; inquest demo --list shows them", *name)
		}
		files := scenario.Build(0).Files()
		if *save != "" {
			return a.saveDemo(cmd, *save, files)
		}
		var tarball bytes.Buffer
		if err := files.WriteTar(&tarball); err != nil {
			return err
		}
		a.stdin, opts.title = &tarball, "made-up cluster"
		return a.explore(cmd, "-", opts)
	}
	return cmd
}

// saveDemo replaces no archive, but has nothing to refuse where the file is already this one.
func (a *app) saveDemo(cmd *cobra.Command, path string, files demo.Files) error {
	var packed bytes.Buffer
	if err := files.WriteTarGz(&packed); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Size() == int64(packed.Len()) {
		if saved, err := os.ReadFile(path); err == nil && bytes.Equal(saved, packed.Bytes()) {
			return nil
		}
	}
	if err := a.checkOutputs(cmd, nil, path); err != nil {
		return err
	}
	return a.writeTo(path, func(w io.Writer) error {
		_, err := packed.WriteTo(w)
		return err
	})
}
