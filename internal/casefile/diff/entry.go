package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/casefile"
)

// OfEntry compares what a rollout or a new revision brought with what was there before.
func OfEntry(c *casefile.Case, e *index.Entry) (*Diff, error) {
	if number, ok := strings.CutPrefix(e.Object.Name, "revision-status-"); ok && e.Source == index.SourceRevision {
		return ofRevision(c, e.Object.Namespace, number)
	}
	sets := slices.DeleteFunc(slices.Clone(c.Objects("ReplicaSet")), func(o *index.Object) bool {
		return o.Owner == nil || *o.Owner != e.Object || o.Created > e.Time || e.Reason != "Rollout"
	})
	slices.SortStableFunc(sets, func(a, b *index.Object) int { return cmp.Compare(a.Created, b.Created) })
	at := slices.IndexFunc(sets, func(o *index.Object) bool { return o.Origin == e.Origin })
	if at < 1 {
		return nil, casefile.NotFoundf("this is no rollout or new revision whose predecessor the archive has")
	}
	d, err := Objects(c, sets[at-1].Ref, sets[at].Ref)
	for i := range d.Objects {
		d.Objects[i].Fields = slices.DeleteFunc(d.Objects[i].Fields, func(f Field) bool {
			return !strings.HasPrefix(f.Path, "spec.template.") || strings.HasSuffix(f.Path, "pod-template-hash")
		})
	}
	return d, err
}

// ofRevision compares each ConfigMap and Secret of a revision with its copy for the one before.
func ofRevision(c *casefile.Case, namespace, number string) (*Diff, error) {
	n, _ := strconv.Atoi(number) // else no object has it
	d, compared := newDiff(c, c), false
	d.Before.Name, d.After.Name = "revision "+strconv.Itoa(n-1), "revision "+number
	for _, o := range slices.Concat(c.Objects("ConfigMap"), c.Objects("Secret")) {
		stem, isOfRevision := strings.CutSuffix(o.Name, "-"+number)
		earlier := o.Ref
		earlier.Name = stem + "-" + strconv.Itoa(n-1)
		if !isOfRevision || o.Namespace != namespace || stem == "revision-status" || c.Object(earlier) == nil {
			continue
		}
		one, err := Objects(c, earlier, o.Ref)
		if err != nil {
			return nil, err
		}
		d.Objects, compared = append(d.Objects, one.Objects...), true
	}
	if !compared {
		return nil, casefile.NotFoundf("the archive lacks the files of revision %s, or of the one before", number)
	}
	return d, nil
}
