//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"inquest/internal/casefile"
	"inquest/internal/casefile/cache"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func answersOf(entry string) string { return strings.TrimSuffix(entry, ".archive") + ".answers" }

// secretiveArchive has a fault, and credentials wherever a cluster may have one.
func secretiveArchive(t *testing.T) string {
	c := Scenario(t, "A", 0)
	PlantCredentials(c, 1)
	return File(t, "a.tar.gz", Gzip(t, Tar(t, c.Files())))
}

const ruleOnEvents = `
- {id: any-event, title: There are events, severity: warning, query: "source:event"}
`

func TestKeptAnswersHoldOnlyForTheirOptions(t *testing.T) {
	path := secretiveArchive(t)
	more := File(t, "more.yaml", []byte("{apiVersion: v1, kind: Node, metadata: {name: one-more}}"))
	options := map[string][]string{
		"none": nil, "now": {"--now", "2031-01-01T00:00:00Z"}, "secrets": {"--show-secrets"}, "stand-ins": {"--anonymize"},
		"with": {"--with", more}, "root": {"--root", demo.Root + "namespaces"}, "size": {"--max-size", "1KiB"},
		"rules": {"--rules", File(t, "rules.yaml", []byte(ruleOnEvents))},
	}
	var asked [][]string
	for name, flags := range options {
		for _, command := range [][]string{{"export", path}, {"diagnose", path, "--all"}, {"timeline", path}, {"why", path, "clusterversion/version"}} {
			if name != "rules" || command[0] == "export" || command[0] == "diagnose" {
				asked = append(asked, slices.Concat(command, flags))
			}
		}
	}
	newCache(t)
	want := answers(t, asked)
	for name, flags := range options {
		changed := want[strings.Join(append([]string{"export", path}, flags...), " ")]
		Equal(t, name+" changes the answer", changed.stdout != want["export "+path].stdout, name != "none")
		Equal(t, name+" is a mistake of usage", changed.code == exitUsage, false)
	}
	for _, flags := range [][]string{nil, options["root"]} {
		output(t, append([]string{"use", path}, flags...)...)
		sameAnswers(t, answers(t, asked), want, "")
	}
}

func TestKeptAnswersHoldNoCredentialThatIsShown(t *testing.T) {
	path := secretiveArchive(t)
	newCache(t)
	output(t, "use", path)
	c, err := casefile.Open(t.Context(), []string{path}, optionsWithCache())
	Must(t, err)
	defer c.Close()
	text := output(t, "export")
	for _, o := range c.Objects("Event") {
		v, err := o.Decode()
		Must(t, err)
		text += fmt.Sprintln(o.Event().Message, v.Interface())
	}
	Equal(t, "there are events", c.EventCount > 0 && c.EventCount == len(c.Objects("Event")), true)
	NoPlanted(t, "the export and the events", text)
	Equal(t, "--show-secrets shows them", HasPlanted(output(t, "export", "--show-secrets")), true)
}

func optionsWithCache() (opts casefile.Options) {
	opts.Index.Cache = cache.New().Find
	return opts
}

// Answers that were never read would pass the other tests.
func TestKeptAnswersAreReadInPlaceOfTheScans(t *testing.T) {
	path := secretiveArchive(t)
	newCache(t)
	output(t, "use", path)
	opts := optionsWithCache()
	opts.Index.Now = 1 << 62
	later, err := casefile.Open(t.Context(), []string{path}, opts)
	Must(t, err)
	defer later.Close()
	Must(t, later.KeepAnswers(t.Context(), cache.New()))
	dir := cache.New().Dir
	kept, err := os.ReadFile(answersOf(onlyEntry(t, dir)))
	Must(t, err)
	forged := bytes.Replace(kept, fmt.Append(nil, " ", int64(opts.Index.Now), " "), []byte(" 0 "), 1)
	Must(t, os.WriteFile(answersOf(onlyEntry(t, dir)), forged, 0o600))
	for _, command := range []string{"diagnose", "export"} {
		Equal(t, command+" has the forged year", strings.Contains(output(t, command), "2116-"), true)
	}
}

func TestCutOrCorruptAnswersChangeNothing(t *testing.T) {
	u := useAnArchive(t)
	good, err := os.ReadFile(answersOf(u.entry))
	Must(t, err)
	damaged := [][]byte{nil, good[:20], good[:len(good)/2], good[:len(good)-1]}
	for at := 1; at < len(good); at = at*3/2 + 40 { // densely in the header
		bad := bytes.Clone(good)
		bad[at] ^= 0x01
		damaged = append(damaged, bad)
	}
	for _, bad := range damaged {
		Must(t, os.WriteFile(answersOf(u.entry), bad, 0o600))
		sameAnswers(t, answers(t, u.asked[:1]), map[string]result{"export " + u.path: u.want["export "+u.path]}, "the cache is damaged")
	}
	Equal(t, "the damage is told of", strings.Contains(inquest(t, nil, "export").stderr, "the cache is damaged"), true)
	holds(t, output(t, "use"), "damaged", "!ready")
	output(t, "use", u.path)
	holds(t, output(t, "use"), "ready", "!damaged")
	sameAnswers(t, answers(t, u.asked), u.want, "")
}
