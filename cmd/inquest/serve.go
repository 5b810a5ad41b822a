package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"inquest/internal/analysis/shell"
	"inquest/internal/base/scanplan"
	"inquest/internal/serve"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve ARCHIVE [-- COMMAND...]",
		Short: "Serve a gather to the real oc, kubectl or k9s",
		Long: `Serve a gather as a read-only Kubernetes API, on loopback and to nobody but the holder of a kubeconfig made for
this run. With COMMAND, run it with KUBECONFIG set, and end with its exit code. Without, print the line that
sets KUBECONFIG, and run until interrupted. Nothing is masked.`,
		Example: "  inquest serve must-gather.tar.gz -- sh -c 'echo $KUBECONFIG'",
		Args: func(cmd *cobra.Command, args []string) error {
			return arguments(1, 1, "ARCHIVE")(cmd, args[:len(args)-len(afterDash(cmd))])
		},
	}
	a.addInput(cmd)
	kubeconfig := cmd.Flags().String("kubeconfig", "", "write the kubeconfig to the new `FILE` (default: a temporary one)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.serve(cmd.Context(), args[0], *kubeconfig, afterDash(cmd))
	}
	return cmd
}

func afterDash(cmd *cobra.Command) []string {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return cmd.Flags().Args()[dash:]
	}
	return nil
}

func (a *app) serve(ctx context.Context, path, kubeconfig string, command []string) error {
	if _, err := os.Lstat(kubeconfig); err == nil {
		return usageErrorf("%s exists; --kubeconfig takes a new file, which is removed at the end", kubeconfig)
	}
	if len(command) > 0 {
		if _, err := exec.LookPath(command[0]); err != nil {
			return err
		}
	}
	c, err := a.openCase(ctx, path, &scanplan.Selection{Kinds: []string{"*"}, Logs: true})
	if err != nil {
		return err
	}
	defer c.Close()
	server, err := serve.Listen(ctx, c)
	if err != nil {
		return err
	}
	defer server.Close()

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)
	folder, err := os.MkdirTemp("", "inquest-serve-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if kubeconfig, err = filepath.Abs(cmp.Or(kubeconfig, filepath.Join(folder, "kubeconfig"))); err != nil {
		return err
	}
	file, err := os.OpenFile(kubeconfig, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(kubeconfig)
	if _, err := file.Write(server.Kubeconfig); cmp.Or(err, file.Close()) != nil {
		return fmt.Errorf("cannot write %s", kubeconfig)
	}
	// Clients cache discovery by port, which another gather may get next.
	if len(command) > 0 {
		return a.runClient(ctx, command, signals, "KUBECONFIG="+kubeconfig, "KUBECACHEDIR="+folder)
	}
	fmt.Fprintln(a.out, shell.Command("export KUBECONFIG=%s KUBECACHEDIR=%s", kubeconfig, folder))
	if err := a.flush(); err != nil {
		return err
	}
	select {
	case <-signals:
	case <-ctx.Done():
	}
	return nil
}

// runClient passes signals on to a command, and takes its exit code.
func (a *app) runClient(ctx context.Context, command []string, signals <-chan os.Signal, env ...string) error {
	client := exec.CommandContext(ctx, command[0], command[1:]...)
	client.Env, client.Stdin, client.Stdout, client.Stderr = append(os.Environ(), env...), a.stdin, a.stdout, a.stderr
	if err := client.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- client.Wait() }()
	for {
		select {
		case s := <-signals:
			_ = client.Process.Signal(s) // it may have ended
		case err := <-ended:
			if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
				return err
			}
			a.status = client.ProcessState.ExitCode()
			if status, ok := client.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				a.status = 128 + int(status.Signal())
			}
			return nil
		}
	}
}
