package main

import (
	"io"

	"github.com/spf13/cobra"

	"inquest/internal/base/atomicfile"
	"inquest/internal/casefile/mask"
)

// privacyFlags say what is left out of an output that is made to be passed on.
type privacyFlags struct {
	// apply is set for a command that has these flags. The others show files as they are.
	apply       bool
	showSecrets bool
	anonymize   bool
	keyPath     string
	key         mask.Key
}

// addShowSecrets adds the flags of a command whose output is masked.
func (a *app) addShowSecrets(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.privacy.showSecrets, "show-secrets", false, "do not mask credentials")
	a.addAnonymize(cmd)
}

func (a *app) addAnonymize(cmd *cobra.Command) {
	flags, p := cmd.Flags(), &a.privacy
	flags.BoolVar(&p.anonymize, "anonymize", false, "put stand-ins for the cluster's names, addresses and users")
	flags.StringVar(&p.keyPath, "anonymize-map", "", "anonymize, and write what each stand-in means to `FILE`")
	cmd.PreRun = func(*cobra.Command, []string) { p.apply, p.anonymize = true, p.anonymize || p.keyPath != "" }
}

// writeKey writes the way back from the stand-ins, once the output has got all of its own.
func (p *privacyFlags) writeKey() error {
	if p.keyPath == "" || !p.apply {
		return nil
	}
	return atomicfile.WritePrivate(p.keyPath, p.key.Write)
}

// writeTo writes to the file out, whole or not at all, or to stdout where out is "" or "-".
func (a *app) writeTo(out string, fill func(io.Writer) error) error {
	if out == "" || out == "-" {
		return fill(a.out)
	}
	fill = a.anonymized.Anonymizer.Through(fill)
	if a.privacy.showSecrets {
		return atomicfile.WritePrivate(out, fill)
	}
	return atomicfile.Write(out, fill)
}
