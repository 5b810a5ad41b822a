package main

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"inquest/index"
	"inquest/internal/listing"
	"inquest/internal/match"
	"inquest/internal/prose"
	"inquest/internal/report"
)

type getFlags struct {
	namespace, selector    string
	all, decode, noHeaders bool
	output                 *choice
}

func (a *app) getCommand() *cobra.Command {
	opts := new(getFlags)
	cmd := &cobra.Command{
		Use:   "get ARCHIVE KIND [NAME...]",
		Short: "List or print objects, as oc get does",
		Long: `List or print objects, as oc get does. KIND is a plural, singular or short name, with .group if
needed; kind/name and kind,kind work too. Without -n, all namespaces are listed. Nothing is masked.`,
		Example: `  inquest get must-gather.tar.gz co
  inquest get must-gather.tar.gz pods -n openshift-etcd -o wide
  inquest get must-gather.tar.gz nodes -o 'jsonpath={.items[*].metadata.name}'
  inquest get must-gather.tar.gz mc/00-worker --decode`,
		Args: arguments(2, -1, "ARCHIVE and KIND"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.get(cmd.Context(), args[0], requestsOf(args[1:]), opts)
		},
	}
	a.addInput(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&opts.namespace, "namespace", "n", "", "only this `NAMESPACE`")
	flags.BoolVarP(&opts.all, "all-namespaces", "A", false, "all namespaces, even with -n")
	flags.StringVarP(&opts.selector, "selector", "l", "", "only objects whose labels match `SELECTOR`")
	flags.BoolVar(&opts.decode, "decode", false, "print the files of MachineConfigs")
	flags.BoolVar(&opts.noHeaders, "no-headers", false, "leave out the headings")
	opts.output = addOutput(cmd, "table", "wide", "name", "yaml", "json", "jsonpath=")
	return cmd
}

// A request asks for one object or, without a name, all of a kind.
type request struct{ kind, name string }

func requestsOf(args []string) (requests []request) {
	if strings.Contains(args[0], "/") {
		for _, arg := range args {
			kind, name, _ := strings.Cut(arg, "/")
			requests = append(requests, request{kind, name})
		}
		return requests
	}
	names := args[1:]
	if len(names) == 0 {
		names = []string{""}
	}
	for kind := range strings.SplitSeq(args[0], ",") {
		for _, name := range names {
			requests = append(requests, request{kind, name})
		}
	}
	return requests
}

// A section is the objects found of one kind.
type section struct {
	kind  *index.Kind
	items []listing.Item
}

func (a *app) get(ctx context.Context, path string, requests []request, opts *getFlags) error {
	selector, err := listing.ParseSelector(opts.selector)
	var template listing.Template
	if text, ok := strings.CutPrefix(opts.output.value, "jsonpath="); ok && err == nil {
		template, err = listing.ParseTemplate(text)
	}
	if err != nil {
		return usageErrorf("%v", err)
	}
	if opts.all {
		opts.namespace = ""
	}
	only := &index.Selection{Namespace: opts.namespace}
	for _, r := range requests {
		only.Kinds = append(only.Kinds, r.kind)
	}
	ix, err := a.open(ctx, path, only)
	if err != nil {
		return err
	}
	defer ix.Close()
	var sections []section
	var missing []string
	for _, r := range requests {
		kind, err := findKind(ix, r.kind)
		if err != nil {
			return err
		}
		if opts.decode && kind.Name != "MachineConfig" {
			return usageErrorf("--decode is for MachineConfigs, not %s", kind.Plural)
		}
		items, err := listing.Select(ix, kind, opts.namespace, r.name, selector)
		switch last := len(sections) - 1; {
		case err != nil:
			return err
		case len(items) == 0 && r.name != "":
			missing = append(missing, kind.Ref(opts.namespace, r.name).String())
		case last >= 0 && sections[last].kind == kind:
			sections[last].items = append(sections[last].items, items...)
		case len(items) > 0:
			sections = append(sections, section{kind, items})
		}
	}
	if len(sections) > 0 || len(missing) == 0 {
		err = a.printObjects(ix, sections, len(requests) == 1 && requests[0].name != "", template, opts)
	}
	if err == nil && len(missing) > 0 {
		return notFoundf("%s: not found in the archive", strings.Join(missing, ", "))
	}
	return err
}

func findKind(ix *index.Index, name string) (*index.Kind, error) {
	if kind := ix.Kind(name); kind != nil {
		return kind, nil
	}
	var names []string
	for _, k := range ix.Kinds() {
		names = append(names, k.Plural, strings.ToLower(k.Name))
	}
	if meant := match.Closest(name, names); meant != "" {
		return nil, usageErrorf("the archive has no kind %q; did you mean %s?", name, meant)
	}
	return nil, usageErrorf("the archive has no kind %q", name)
}

func (a *app) printObjects(ix *index.Index, sections []section, named bool, template listing.Template, opts *getFlags) error {
	var items []listing.Item
	for _, s := range sections {
		items = slices.Concat(items, s.items)
	}
	page, single := a.page(), named && len(items) == 1
	switch format := opts.output.value; {
	case opts.decode:
		listing.WriteFiles(page, items)
	case format == "yaml":
		return listing.WriteYAML(a.out, items, single)
	case format == "json":
		return report.WriteJSON(a.out, listing.Data(items, single), "    ")
	case template != nil:
		_, err := io.WriteString(a.out, prose.Printable(template.Apply(listing.Data(items, single))))
		return err
	case format == "name":
		for _, it := range items {
			page.Line(page.Paint("", it.QualifiedName()))
		}
	case len(items) == 0:
		a.warn("no resources found")
	default:
		for i, s := range sections {
			header, rows, err := listing.Table(ix, s.kind, s.items,
				listing.TableOptions{Wide: format == "wide", Namespace: opts.namespace == "", Kind: len(sections) > 1})
			if err != nil {
				return err
			}
			if opts.noHeaders {
				header = nil
			} else if i > 0 {
				page.Line()
			}
			page.Table(header, rows)
		}
	}
	return page.Err
}
