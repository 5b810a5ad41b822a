package layout

import (
	"io"
	"path"
	"strings"

	"inquest/index/internal/kinds"
	"inquest/index/internal/yamlscan"
)

// A Form is a way of writing objects that is not the API's. Each has a file here.
type Form uint8

// The forms.
const (
	API Form = iota
	Described
	InstallerLog
	InternalList
)

// IsPartial reports whether the form leaves fields out, so that one which an object lacks is unknown.
func (f Form) IsPartial() bool { return f == Described || f == InstallerLog }

// Unread is a part of a file that Translate could not read.
type Unread struct {
	Line   int
	Damage bool
	Why    string
}

// describeForm recognises the forms among loose files.
func describeForm(f *File, head string) {
	switch {
	case internalList.MatchString(head[:min(len(head), 512)]):
		f.Content, f.Form = Objects, InternalList
	case startsAsDocument(head):
	case describeStart.MatchString(head[:min(len(head), 4096)]):
		f.Content, f.Form = Objects, Described
	case installerSign.MatchString(head):
		f.Content, f.Form = Log, InstallerLog
	}
}

// Translate returns the objects in the text of a file that has a Form.
func Translate(f File, name, text string) ([]*yamlscan.Draft, []Unread) {
	switch f.Form {
	case Described:
		return translateDescribed(text)
	case InstallerLog:
		return translateInstallerLog(text)
	}
	return translateInternalList(KindNamedBy(name), text)
}

func newObject(line int, apiVersion, kind, namespace, name string) *yamlscan.Draft {
	o := yamlscan.NewDraft(line)
	o.Set(line, apiVersion, "apiVersion")
	o.Set(line, kind, "kind")
	o.Set(line, name, "metadata", "name")
	o.Set(line, namespace, "metadata", "namespace")
	return o
}

// Unfold returns the way to part a loose file that holds others, or nil. head is its first few hundred bytes.
func Unfold(name string, head []byte) func(r io.Reader, emit func(name string, r io.Reader)) {
	switch start := strings.TrimLeft(string(head[:min(len(head), 8)]), " \r\n"); {
	case !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "api"):
	case prettyJournal.Match(head):
		return unfoldJournal(plainName(path.Base(name)))
	case Locate(name).Area == Loose && dumpStart.Match(head):
		return unfoldDump
	}
	return nil
}

// KindNamedBy returns the well-known kind that a file or its folder is named after, as in systemPods.yaml and pods/shop.json, or "".
func KindNamedBy(name string) string {
	stem := Stem(path.Base(name))
	lastWord := stem[max(strings.LastIndexFunc(stem, func(r rune) bool { return r < 'a' }), 0):]
	for _, word := range []string{stem, path.Base(path.Dir(name)), strings.TrimLeft(lastWord, "-_")} {
		if k := kinds.Find(word); k != nil && (word == stem || strings.EqualFold(word, k.Plural)) {
			return k.Name
		}
	}
	return ""
}

// KindByShape returns the kind that has a field which no other has, or "".
func KindByShape(v *yamlscan.Node) string {
	for _, sign := range [][]string{
		{"Pod", "spec", "containers"}, {"Node", "status", "nodeInfo"}, {"Event", "involvedObject"}, {"Service", "spec", "clusterIP"},
		{"Deployment", "spec", "progressDeadlineSeconds"}, {"StatefulSet", "spec", "podManagementPolicy"}, {"DaemonSet", "status", "desiredNumberScheduled"},
		{"Job", "spec", "backoffLimit"}, {"CronJob", "spec", "jobTemplate"}, {"PersistentVolume", "spec", "persistentVolumeReclaimPolicy"},
		{"PersistentVolumeClaim", "spec", "accessModes"},
	} {
		if v.Get(sign[1:]...) != nil {
			return sign[0]
		}
	}
	return ""
}
