package main

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"inquest/index"
	"inquest/internal/prose"
)

type logsFlags struct {
	namespace, container, unit, since, until string
	previous, timestamps                     bool
	tail                                     int
}

func (a *app) logsCommand() *cobra.Command {
	opts := new(logsFlags)
	cmd := &cobra.Command{
		Use:   "logs ARCHIVE POD",
		Short: "Print a container's log, as oc logs does, or a node's journal",
		Long: `Print a container's log, rotated files first, or with node/NAME a node's journal. Lines are as in
the files, and nothing is masked; on a terminal, control characters are spelt out.`,
		Example: `  inquest logs must-gather.tar.gz etcd-master-0 -c etcd --tail 20
  inquest logs must-gather.tar.gz node/master-0 --unit kubelet --since 30m`,
		Args: arguments(2, 2, "ARCHIVE and POD"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.logs(cmd.Context(), args[0], args[1], opts) },
	}
	a.addInput(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&opts.namespace, "namespace", "n", "", "the pod's `NAMESPACE`, where its name is not unique")
	flags.StringVarP(&opts.container, "container", "c", "", "the `CONTAINER` (default: the pod's first)")
	flags.StringVarP(&opts.unit, "unit", "u", "", "the journal's `UNIT`, for node/NAME (default kubelet)")
	flags.BoolVarP(&opts.previous, "previous", "p", false, "the log of the container's last dead instance")
	flags.BoolVar(&opts.timestamps, "timestamps", true, "keep the time that the collector put before each line")
	flags.IntVar(&opts.tail, "tail", -1, "only the last `N` lines")
	flags.StringVar(&opts.since, "since", "", "from `TIME`: 15m, 09:20 or 2021-08-03T09:20:00Z")
	flags.StringVar(&opts.until, "until", "", "up to `TIME`")
	return cmd
}

func (a *app) logs(ctx context.Context, path, target string, opts *logsFlags) error {
	for _, moment := range []string{opts.since, opts.until} {
		if _, err := index.ParseMoment(moment, 0); err != nil && moment != "" {
			return usageErrorf("%v", err)
		}
	}
	kind, name, qualified := strings.Cut(target, "/")
	if !qualified {
		kind, name = "pod", target
	}
	journal := slices.Contains([]string{"node", "nodes", "no"}, kind)
	if !journal && (!slices.Contains([]string{"pod", "pods", "po"}, kind) || opts.unit != "") {
		return usageErrorf("logs takes POD, pod/NAME, or node/NAME with --unit")
	}
	ix, err := a.open(ctx, path, &index.Selection{Logs: true, Namespace: opts.namespace, Pod: name})
	if err != nil {
		return err
	}
	defer ix.Close()
	var logs []*index.Log
	node := ""
	if journal {
		logs, node, err = journalsOf(ix, name, strings.TrimSuffix(cmp.Or(opts.unit, "kubelet"), ".service"))
	} else {
		logs, err = a.containerLogs(ix, name, opts)
	}
	if err != nil {
		return err
	}
	lines := logs[0].Read(1)
	if len(logs) > 1 { // the files may overlap in any way, so only time can order them
		lines = ix.Search(ctx, index.Search{Logs: logs})
	}
	return a.printLines(ix, lines, node, opts)
}

func journalsOf(ix *index.Index, name, unit string) (logs []*index.Log, node string, err error) {
	var units []string
	for _, log := range ix.Logs {
		i := slices.IndexFunc(log.Nodes, func(n string) bool {
			return n == name || strings.HasPrefix(n, name+".") || strings.HasPrefix(name, n+".")
		})
		if log.Unit == "" || i < 0 {
			continue
		}
		node, units = log.Nodes[i], append(units, log.Unit)
		if strings.EqualFold(log.Unit, unit) {
			logs = append(logs, log)
		}
	}
	switch {
	case len(units) == 0:
		err = notFoundf("the archive has no journal of node %s; a must-gather usually has only the masters'", name)
	case len(logs) == 0:
		err = notFoundf("node %s has no journal of %s, only of %s", name, unit, strings.Join(slices.Compact(units), ", "))
	}
	return logs, node, err
}

func (a *app) containerLogs(ix *index.Index, name string, opts *logsFlags) ([]*index.Log, error) {
	isPod := func(r index.Ref) bool {
		return r.Name == name && (opts.namespace == "" || r.Namespace == opts.namespace)
	}
	logs := slices.DeleteFunc(slices.Clone(ix.Logs), func(log *index.Log) bool { return log.Unit != "" || !isPod(log.Object) })
	if len(logs) == 0 {
		if slices.ContainsFunc(ix.Pods, func(p *index.Pod) bool { return isPod(p.Ref) }) {
			return nil, notFoundf("the logs of pod %s are empty, or were not collected", name)
		}
		return nil, notFoundf("pod %s: not found in the archive", name)
	}
	var containers []string
	for _, log := range logs {
		if log.Object != logs[0].Object {
			return nil, usageErrorf("%s and %s both have a pod %s; pick one with -n", logs[0].Object.Namespace, log.Object.Namespace, name)
		}
		if !slices.Contains(containers, log.Container) {
			containers = append(containers, log.Container)
		}
	}
	container := opts.container
	if container == "" {
		container = defaultContainer(ix.Object(logs[0].Object), containers)
		if len(containers) > 1 {
			a.warn("defaulted to container %s, out of: %s", container, strings.Join(containers, ", "))
		}
	}
	logs = slices.DeleteFunc(logs, func(log *index.Log) bool { return log.Container != container || log.Previous != opts.previous })
	if len(logs) == 0 && opts.previous {
		return nil, notFoundf("container %s of pod %s has no previous log", container, name)
	} else if len(logs) == 0 {
		return nil, notFoundf("pod %s has no current log of container %s; containers with a log: %s", name, container, strings.Join(containers, ", "))
	}
	return logs, nil
}

// defaultContainer picks as oc does, among the containers that have a log.
func defaultContainer(pod *index.Object, logged []string) string {
	var names []string
	if pod != nil {
		v, _ := pod.Decode() // without it, the first log will do
		annotations := v.Get("metadata", "annotations")
		names = []string{annotations.Text("kubectl.kubernetes.io/default-container"), annotations.Text("kubectl.kubernetes.io/default-logs-container")}
		for _, c := range v.Each("spec", "containers") {
			names = append(names, c.Text("name"))
		}
	}
	return append(slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(logged, name) }), logged...)[0]
}

func (a *app) printLines(ix *index.Index, lines iter.Seq2[index.Line, error], node string, opts *logsFlags) error {
	since, _ := index.ParseMoment(opts.since, ix.Now)
	until, _ := index.ParseMoment(opts.until, ix.Now)
	terminal, found := terminalWidth(a.stdout) > 0, false
	write := func(text string) error {
		if terminal {
			text = prose.Printable(text)
		}
		_, err := a.out.WriteString(text + "\n")
		return err
	}
	var tail []string
	for line, err := range lines {
		if err != nil {
			return err
		}
		if line.Time < since || until != 0 && line.Time > until || node != "" && line.Node != node {
			continue
		}
		text := line.Raw
		found = true
		if !opts.timestamps {
			text = line.Payload
		}
		if opts.tail >= 0 {
			tail = append(tail, text)
			tail = tail[max(len(tail)-opts.tail, 0):]
		} else if err := write(text); err != nil {
			return err
		}
	}
	for _, text := range tail {
		if err := write(text); err != nil {
			return err
		}
	}
	if !found {
		return notFoundf("the log has no lines in that time")
	}
	return nil
}
