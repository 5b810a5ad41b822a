package marks

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/base/atomicfile"
	"inquest/internal/base/realpath"
)

// An owner is whose marks they are: a cluster or, where nothing identifies one, a single archive.
type owner struct {
	// name is that of its file of marks, without the ending.
	name string
	// whereabouts is set for a single archive.
	whereabouts *whereabouts
}

var (
	plainID = regexp.MustCompile(`^[0-9a-f][0-9a-f-]{7,63}$`)
	// placeholder matches what a scrubber leaves of an id, which is the same for every cluster.
	placeholder = regexp.MustCompile(`(?i)^[0x-]*$|[<>*\[\]]|redact|remov|obfusc|mask|hidden`)
)

// ownerOf goes by the cluster's id, or else by the uid of the oldest object, which a later gather is likely to share.
// Without either it goes by all content of the first archive, and never by its path alone, which another's may take tomorrow.
func ownerOf(ix *index.Index, folder string) owner {
	if id := ix.Cluster.ID; !placeholder.MatchString(id) {
		return owner{name: nameByID(id)}
	}
	if name, uid := nameByOldestObject(ix); !placeholder.MatchString(uid) {
		return owner{name: name}
	}
	first := ix.Archives[0]
	now := &whereabouts{}
	indexed := indexedFiles(ix)
	var sums []string
	for _, f := range first.Files {
		sum := sumOf(f, f.Size)
		sums = append(sums, sum)
		if indexed[f.Path] {
			now.Files = append(now.Files, fileSum{Path: f.Path, Size: f.Size, Sum: sum})
		}
	}
	slices.Sort(sums)
	now.Owner = "archive-" + hash(sums...)
	if place, err := realpath.Of(first.Path); err == nil && first.Path != "-" {
		now.path = filepath.Join(folder, hash(place)+".place")
		if before := readWhereabouts(now.path); before.grewInto(first.Archive) {
			now.Owner = before.Owner
		}
	}
	return owner{name: now.Owner, whereabouts: now}
}

func nameByID(id string) string {
	if plainID.MatchString(id) {
		return id
	}
	return hash(id)
}

// nameByOldestObject prefers any object with a time of creation to one without. It returns "" where there are no objects.
func nameByOldestObject(ix *index.Index) (name, uid string) {
	var oldest *index.Object
	for _, kind := range ix.Kinds() {
		for _, o := range ix.OfKind(kind) {
			if oldest == nil || o.Created != 0 && (oldest.Created == 0 || o.Created < oldest.Created) {
				oldest = o
			}
		}
	}
	if oldest == nil {
		return "", ""
	}
	content, _ := oldest.Decode() // what cannot be read has no uid
	uid = content.Text("metadata", "uid")
	return hash(oldest.String(), oldest.Created.String(), uid), uid
}

// indexedFiles are those of the first archive that tell of the cluster, unlike a write-up that was saved among them.
func indexedFiles(ix *index.Index) map[string]bool {
	files := map[string]bool{}
	add := func(at index.Origin) { files[at.File] = files[at.File] || at.Archive == 0 }
	for _, log := range ix.Logs {
		add(log.Origin)
	}
	for _, e := range ix.Entries() {
		add(e.Origin)
	}
	for _, kind := range ix.Kinds() {
		for _, o := range ix.OfKind(kind) {
			add(o.Origin)
		}
	}
	return files
}

// sumOf hashes the first bytes of a file.
func sumOf(f *archive.File, size int64) string {
	sum := xxhash.New()
	_, _ = io.CopyN(sum, f.Open(), size) // damage ends a file at the same place each time
	return hash(strconv.FormatInt(size, 10), string(sum.Sum(nil)))
}

// whereabouts record what lay at a path when marks were last made there. By them, a folder that has
// gained files or a log that has gained lines is still the same archive.
type whereabouts struct {
	Owner string    `json:"owner"`
	Files []fileSum `json:"files"`

	path string // of the record; "" for a pipe
}

type fileSum struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
	Sum  string `json:"sum"`
}

// readWhereabouts returns empty ones where there are none to be read.
func readWhereabouts(path string) (w whereabouts) {
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &w) != nil {
		return whereabouts{}
	}
	return w
}

func (w *whereabouts) grewInto(a *archive.Archive) bool {
	return len(w.Files) > 0 && !slices.ContainsFunc(w.Files, func(before fileSum) bool {
		f := a.File(before.Path)
		return f == nil || sumOf(f, before.Size) != before.Sum
	})
}

func (w *whereabouts) write() error {
	if w.path == "" {
		return nil
	}
	return atomicfile.WritePrivate(w.path, func(out io.Writer) error { return json.NewEncoder(out).Encode(w) })
}
