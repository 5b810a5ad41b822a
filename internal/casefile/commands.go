package casefile

import (
	"slices"
	"strings"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/match"
	"inquest/internal/casefile/mask"
)

// ownCommand matches the start of a suggested command that reads the archive.
var ownCommand = match.MustCompile(`\binquest [a-z]+ ARCHIVE\b`)

// completeCommands makes the commands of the findings fit to be run as printed, and drops those that cannot be.
func (c *Case) completeCommands(d *diagnose.Diagnosis) {
	for _, f := range d.Findings {
		if c.Masker != nil && strings.Contains(c.Masker.Mask(f.Fix), mask.Redacted) { // it would write the mask into the cluster
			f.Fix = ""
		}
		if c.Archives[0].Path == "-" { // standard input cannot be read again
			f.Next = slices.DeleteFunc(f.Next, ownCommand.MatchString)
		}
		for i, step := range f.Next {
			f.Next[i] = ownCommand.ReplaceAllStringFunc(step, c.withArchive)
		}
	}
}

// withArchive puts the arguments that open this case in place of ARCHIVE.
func (c *Case) withArchive(command string) string {
	command = strings.TrimSuffix(command, "ARCHIVE") + c.pathArgument(c.Archives[0].Path)
	if root := c.opts.Index.Root; root != "" {
		command += " --root " + c.pathArgument(root)
	}
	for _, more := range c.Archives[1:] {
		if more.Path != "-" && !strings.HasPrefix(command, "inquest diff ") {
			command += " --with " + c.pathArgument(more.Path)
		}
	}
	return command
}

// pathArgument anonymizes before it quotes, as quotes within a path would hide it from the Anonymizer.
func (c *Case) pathArgument(path string) string {
	if path = c.Anonymize(path); strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return shell.Command("%s", path)
}
