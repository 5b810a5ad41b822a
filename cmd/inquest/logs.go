package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"inquest/internal/casefile"
	"inquest/internal/view/report"
)

func (a *app) logsCommand() *cobra.Command {
	var request casefile.LogsRequest
	var style report.LogStyle
	var sinceTime string
	cmd := &cobra.Command{
		Use:   "logs ARCHIVE POD [CONTAINER]",
		Short: "Print a container's log, as oc logs does, or a node's journal",
		Long: `Print a container's log, rotated files first. In place of POD, give KIND/NAME for a workload or a
Service, -l for the pods with some labels, or node/NAME for a node's journal. Several logs are merged in
time order. Lines are as in the files, and nothing is masked; on a terminal, control characters are spelt out.`,
		Example: `  inquest logs must-gather.tar.gz etcd-master-0 -c etcd --tail 20
  inquest logs must-gather.tar.gz deploy/machine-config-operator --since-time 2023-02-09T05:20:00Z
  inquest logs must-gather.tar.gz -l app=machine-config-operator --all-containers --tail 5
  inquest logs must-gather.tar.gz node/master-0 --unit kubelet --since 30m`,
		Args: func(cmd *cobra.Command, args []string) error {
			if request.Selector != "" {
				return arguments(1, 1, "ARCHIVE")(cmd, args)
			}
			return arguments(2, 3, "ARCHIVE and POD")(cmd, args)
		},
	}
	a.addInput(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&request.Namespace, "namespace", "n", "", "the pod's `NAMESPACE`, where its name is not unique")
	flags.StringVarP(&request.Selector, "selector", "l", "", "the pods whose labels match `SELECTOR`")
	flags.StringVarP(&request.Container, "container", "c", "", "the `CONTAINER` (default: the pod's first)")
	flags.BoolVar(&request.AllContainers, "all-containers", false, "all containers of each pod")
	flags.BoolVar(&request.AllPods, "all-pods", false, "all pods of a workload, not only one")
	flags.StringVarP(&request.Unit, "unit", "u", "", "the journal's `UNIT`, for node/NAME (default kubelet)")
	flags.BoolVarP(&request.Previous, "previous", "p", false, "the log of the container's last dead instance")
	flags.BoolVar(&style.Timestamps, "timestamps", true, "keep the time that the collector put before each line")
	flags.BoolVar(&style.Prefix, "prefix", false, "name each line's pod and container (default: if several)")
	flags.IntVar(&request.Tail, "tail", -1, "only the last `N` lines of each container")
	flags.StringVar(&request.Since, "since", "", "from `TIME`: 15m, 09:20 or 2021-08-03T09:20:00Z")
	flags.StringVar(&sinceTime, "since-time", "", "from `TIME`, as --since")
	flags.StringVar(&request.Until, "until", "", "up to `TIME`")
	flags.BoolP("follow", "f", false, "accepted as oc takes it; a gather's logs do not grow")
	limit := flags.Uint("limit-bytes", 0, "at most `N` bytes")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if sinceTime != "" && request.Since != "" {
			return usageErrorf("give --since or --since-time, not both")
		}
		request.Since += sinceTime
		if len(args) > 1 {
			request.Target = args[1]
		}
		if len(args) > 2 && request.Container != "" {
			return usageErrorf("give CONTAINER or -c, not both")
		} else if len(args) > 2 {
			request.Container = args[2]
		}
		return a.logs(cmd.Context(), args[0], request, style, !flags.Changed("prefix"), *limit)
	}
	return cmd
}

func (a *app) logs(
	ctx context.Context, path string, request casefile.LogsRequest, style report.LogStyle, prefixIfMixed bool, limit uint,
) error {
	only, err := request.Selection()
	if err != nil {
		return err
	}
	c, err := a.openCase(ctx, path, only)
	if err != nil {
		return err
	}
	defer c.Close()
	stream, err := c.ReadLogs(ctx, request)
	if err != nil {
		return err
	}
	a.warnAll(stream.Notes)
	if prefixIfMixed {
		style.Prefix = stream.Mixed
	}
	page, cut := a.page(), &cutWriter{Writer: a.out, room: limit}
	if limit > 0 {
		page.Out = cut
	}
	for line, err := range stream.Lines {
		if err != nil {
			return err
		}
		if page.LogLine(&line, style); page.Err != nil || limit > 0 && cut.room == 0 {
			break
		}
	}
	return page.Err
}

// A cutWriter drops what it has no room for.
type cutWriter struct {
	io.Writer
	room uint
}

func (w *cutWriter) Write(p []byte) (int, error) {
	kept := p[:min(uint(len(p)), w.room)]
	w.room -= uint(len(kept))
	_, err := w.Writer.Write(kept)
	return len(p), err
}
