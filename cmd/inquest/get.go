package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"inquest/internal/casefile"
	"inquest/internal/view/get"
)

func (a *app) getCommand() *cobra.Command {
	var request get.Request
	cmd := &cobra.Command{
		Use:   "get ARCHIVE KIND [NAME...]",
		Short: "List or print objects, as oc get does",
		Long: `List or print objects, as oc get does. KIND is a plural, singular or short name, with .group if
needed; all, kind/name and kind,kind work too. Without -n, all namespaces are listed. Nothing is masked.`,
		Example: `  inquest get must-gather.tar.gz co
  inquest get must-gather.tar.gz all -n openshift-ingress -o wide
  inquest get must-gather.tar.gz pods --field-selector spec.nodeName=master-0 --sort-by .metadata.name
  inquest get must-gather.tar.gz nodes -o custom-columns=NAME:.metadata.name,KUBELET:..kubeletVersion
  inquest get must-gather.tar.gz nodes -o 'jsonpath={.items[*].metadata.name}'
  inquest get must-gather.tar.gz mc/00-worker --decode`,
		Args: arguments(2, -1, "ARCHIVE and KIND"),
	}
	a.addInput(cmd)
	addObjectQuery(cmd, &request.ObjectQuery)
	flags := cmd.Flags()
	flags.StringVar(&request.Fields, "field-selector", "", "only objects whose fields match `SELECTOR`")
	flags.StringVar(&request.SortBy, "sort-by", "", "sort by the value at `JSONPATH`")
	flags.StringSliceVarP(&request.LabelColumns, "label-columns", "L", nil, "add a column for each of these `LABELS`")
	flags.BoolVar(&request.ShowLabels, "show-labels", false, "add a column with all labels")
	flags.BoolVar(&request.Decode, "decode", false, "print the files of MachineConfigs")
	flags.BoolVar(&request.NoHeaders, "no-headers", false, "leave out the headings")
	flags.BoolVar(&request.ShowKind, "show-kind", false, "put the kind before each name")
	flags.BoolVar(&request.ShowManagedFields, "show-managed-fields", false, "keep managedFields in YAML and JSON")
	flags.BoolVar(&request.IgnoreNotFound, "ignore-not-found", false, "say nothing of a name that is not found, and exit with 0")
	template := flags.String("template", "", "the `TEXT` of -o go-template, which it implies, or of -o jsonpath")
	output := addOutput(cmd, "table", "wide", "name", "yaml", "json", "jsonpath=", "go-template=", "jsonpath", "go-template", "template", "custom-columns=")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Args, request.Output = args[1:], output.value
		if format := request.Output; *template != "" && format == "jsonpath" {
			request.Output += "=" + *template
		} else if *template != "" && (format == "" || strings.HasSuffix(format, "template")) {
			request.Output = "go-template=" + *template
		} else if format == "jsonpath" || format == "go-template" || format == "template" {
			return usageErrorf("-o %s needs its text, after = or in --template", format)
		}
		return a.get(cmd.Context(), args[0], request)
	}
	return cmd
}

func addObjectQuery(cmd *cobra.Command, q *casefile.ObjectQuery) {
	flags := cmd.Flags()
	flags.StringVarP(&q.Namespace, "namespace", "n", "", "only this `NAMESPACE`")
	flags.BoolVarP(&q.AllNamespaces, "all-namespaces", "A", false, "all namespaces, even with -n")
	flags.StringVarP(&q.Labels, "selector", "l", "", "only objects whose labels match `SELECTOR`")
}

func (a *app) get(ctx context.Context, path string, request get.Request) error {
	only, err := request.Selection()
	if err != nil {
		return err
	}
	c, err := a.openCase(ctx, path, only)
	if err != nil {
		return err
	}
	defer c.Close()
	listing, err := get.List(c, request)
	if err != nil {
		return err
	}
	if err := a.page().Listing(listing); err != nil {
		return err
	}
	a.warnAll(listing.Notes)
	return listing.NotFound
}

func (a *app) warnAll(notes []string) {
	for _, note := range notes {
		a.warn("%s", note)
	}
}
