package main

import (
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"inquest/index"
	"inquest/internal/casefile/cache"
	"inquest/internal/view/show"
)

// A completer offers words for the argument that follows args, which are those after ARCHIVE.
type completer func(names cache.Names, namespace string, args []string, typed string) []string

var completers = map[string]completer{
	"get":      completeObjects,
	"describe": completeObjects,
	"why":      completeOneObject,
	"logs":     completePod,
	"show":     completeTopic,
}

// addCompletion completes the arguments and -n of cmd from the cache of the archive that is named, or of the current one.
func (a *app) addCompletion(cmd *cobra.Command) {
	if cmd.Flags().Lookup("namespace") != nil {
		// It fails only for a flag that already has a completion.
		_ = cmd.RegisterFlagCompletionFunc("namespace",
			func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
				names, _ := a.namesFor(args)
				return offer(names.Namespaces(), typed)
			})
	}
	if cmd.Flags().Lookup("container") != nil {
		_ = cmd.RegisterFlagCompletionFunc("container", func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			names, rest := a.namesFor(args)
			namespace, _ := cmd.Flags().GetString("namespace")
			return offer(containersOf(names, namespace, rest), typed)
		})
	}
	complete := completers[cmd.Name()]
	if complete == nil {
		return
	}
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		names, rest := a.namesFor(args)
		namespace, _ := cmd.Flags().GetString("namespace") // a command without it looks everywhere
		words, directive := offer(complete(names, namespace, rest, typed), typed)
		if len(words) == 0 && len(args) == 0 {
			return nil, cobra.ShellCompDirectiveDefault // it may be an archive
		}
		return words, directive
	}
}

// namesFor also returns the arguments after ARCHIVE.
func (a *app) namesFor(args []string) (names cache.Names, rest []string) {
	if len(args) > 0 && exists(args[0]) {
		if names = a.cache.Names(args[0]); names != nil || looksLikeArchive(args[0]) {
			return names, args[1:]
		}
	}
	if current := a.cache.Current(); current.Path != "" {
		names = a.cache.Names(current.Path)
	}
	return names, args
}

// offer keeps the words that start with typed. Names come from an archive, so none may mean anything to a shell.
func offer(words []string, typed string) ([]string, cobra.ShellCompDirective) {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:/@"
	words = slices.DeleteFunc(words, func(word string) bool {
		return word == "" || !strings.HasPrefix(word, typed) || strings.Trim(word, plain) != ""
	})
	slices.Sort(words)
	directive := cobra.ShellCompDirectiveNoFileComp
	if len(words) > 0 && strings.ContainsAny(words[0][len(words[0])-1:], "/:") {
		directive |= cobra.ShellCompDirectiveNoSpace
	}
	return slices.Compact(words), directive
}

// completeObjects completes KIND [NAME...] and KIND/NAME...
func completeObjects(names cache.Names, namespace string, args []string, typed string) []string {
	switch {
	case strings.Contains(typed, "/"), len(args) > 0 && strings.Contains(args[0], "/"):
		return completeKindAndName(names, namespace, typed)
	case len(args) == 0:
		return names.Kinds(typed)
	}
	return names.Objects(args[0], namespace)
}

func completeOneObject(names cache.Names, namespace string, args []string, typed string) []string {
	if len(args) > 0 {
		return nil
	}
	return completeKindAndName(names, namespace, typed)
}

func completePod(names cache.Names, namespace string, args []string, typed string) []string {
	switch {
	case len(args) > 0:
		return containersOf(names, namespace, args)
	case strings.Contains(typed, "/"):
		return completeKindAndName(names, namespace, typed)
	}
	return names.Objects("pods", namespace)
}

func completeKindAndName(names cache.Names, namespace, typed string) (words []string) {
	kind, _, complete := strings.Cut(typed, "/")
	if !complete {
		for _, kind := range names.Kinds(typed) {
			words = append(words, kind+"/")
		}
		return words
	}
	for _, name := range names.Objects(kind, namespace) {
		words = append(words, kind+"/"+name)
	}
	return words
}

func containersOf(names cache.Names, namespace string, args []string) []string {
	if len(args) != 1 {
		return nil
	}
	return names.Containers(path.Base(args[0]), namespace)
}

func completeTopic(_ cache.Names, _ string, args []string, _ string) []string {
	if len(args) > 1 || len(args) == 1 && !exists(args[0]) {
		return nil
	}
	return show.Names()
}

func completeQuery(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var words []string
	for _, field := range index.QueryFields() {
		words = append(words, field+":")
	}
	return offer(words, typed)
}
