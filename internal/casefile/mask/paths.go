package mask

import (
	"path/filepath"
	"strings"

	"inquest/index"
	"inquest/internal/base/match"
)

// People name files and folders after customers and cases.

// learnPaths covers where the archives lie.
func (a *Anonymizer) learnPaths(ix *index.Index) {
	for _, archive := range ix.Archives {
		a.addArchive(archive.Path)
	}
}

func (a *Anonymizer) addArchive(path string) {
	for _, name := range []string{path, filepath.Base(path)} {
		if strings.Trim(name, "./") != "" && !a.isPlain(strings.ToLower(name)) {
			a.addName("archive", name)
		}
	}
}

// learnFolders covers the folders that lead to the archives, and those within them that no collector made.
func (a *Anonymizer) learnFolders(ix *index.Index) {
	seen := map[string]bool{}
	for _, archive := range ix.Archives {
		if absolute, err := filepath.Abs(archive.Path); err == nil && absolute != archive.Path {
			a.addWord("folder", strings.TrimLeft(absolute, "/"))
		}
		for _, f := range archive.Files {
			if chosen := chosenPart(f.Path); !seen[chosen] {
				seen[chosen] = true
				a.addPath(chosen)
			}
		}
	}
}

var (
	// collectorFolders are the top folders of the collectors. What lies below one is named after the cluster's objects.
	collectorFolders = setOf(`namespaces cluster-scoped-resources audit_logs etcd_info host_service_logs ingress_controllers insights-data
		machine_config_ondisk machine_config_termination_logs monitoring network_logs nodes pod_network_connectivity_check static-pods
		bootstrap control-plane rendered-assets unit-status config events conditional insights-operator oc_cmds pods web_hooks`)
	// collectorName matches what oc names after one of the platform's images, and its own files.
	collectorName = match.MustCompile(`^(?:quay-io-openshift|registry-redhat-io-|registry-ci-openshift-org-|event-filter|aggregated-discovery)`)
	extension     = match.MustCompile(`(?:\.(?:tar|gz|tgz|xz|zst|bz2|zip|log|txt|ya?ml|json|html|md))*!?$`)
)

// chosenPart returns the start of a path within an archive, up to the first folder that a collector made.
func chosenPart(path string) string {
	end := 0
	for part := range strings.SplitSeq(path, "/") {
		if collectorFolders[part] {
			return path[:end]
		}
		end += len(part) + 1
	}
	return path
}

// addPath covers each name in a path, but not its extension.
func (a *Anonymizer) addPath(path string) {
	for part := range strings.SplitSeq(path, "/") {
		name := strings.TrimLeftFunc(extension.ReplaceAllString(part, ""), func(r rune) bool { return r < 0x80 && !isAlnum(byte(r)) })
		if !collectorName.MatchString(name) && (!a.hasOnlyPlainWords(name) || !isPrintable(name) || caseNumber.MatchString(name)) {
			a.addWord("folder", name)
		}
	}
}

var caseNumber = match.MustCompile(`(?:^|\D)0\d{7}(?:\D|$)|(?i:case)\W?\d+`)

// LearnGather covers the name of another gather of the cluster, and the path of a file in it.
func (a *Anonymizer) LearnGather(name, file string) {
	if a == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.addWord("archive", name)
	a.addPath(chosenPart(file))
}

// ForPaths returns an Anonymizer that knows only where archives lie, for what is said of one that is not open.
// The first path gets the stand-in that it has in the archive's own output.
func ForPaths(key *Key, paths ...string) *Anonymizer {
	a := newAnonymizer(key)
	for i, path := range paths {
		if i == 0 {
			a.archive = path
		}
		a.addArchive(path)
	}
	a.nameFinder = match.NewFinder(a.names, shortestName, match.AnyCase)
	return a
}

var (
	pathInRemark = match.MustCompile(`[^\s"']*(?:/|\.(?:tar|tgz|zip|gz|xz|ya?ml|json|html|md|log)\b)[^\s"':,;]*`)
	// clusterInRemark is how the error about several clusters names one, and its folder.
	clusterInRemark = match.MustCompile(`(?:holds|and|is of) (\S+)(?: \(` + uuid + `\))?(?: under "([^"]*)"|,|$)`)
)

// AnonymizeRemark is Anonymize for a warning or an error, which may name files and clusters that are not in the case.
func (a *Anonymizer) AnonymizeRemark(text string) string {
	if a == nil {
		return text
	}
	text = a.Anonymize(text)
	a.mu.Lock()
	defer a.mu.Unlock()
	if strings.Contains(text, index.ErrSeveralClusters.Error()) {
		for _, groups := range clusterInRemark.FindAllStringSubmatch(text, -1) {
			a.addWord("cluster", groups[1])
			a.addWord("id", groups[2])
			a.addPath(groups[3])
		}
	}
	// These names hold for this text alone, so that a file of the user's changes no word of the output.
	words := a.words
	defer func() { a.words = words }()
	text = a.replaceNames(text)
	a.words = newGlossary()
	for _, path := range pathInRemark.FindAllString(text, -1) {
		a.addPath(chosenPart(path))
	}
	return a.replaceNames(text)
}
