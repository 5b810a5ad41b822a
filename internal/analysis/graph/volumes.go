package graph

import (
	"maps"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

// A volumeTable finds PersistentVolumes without a pass over all of them for each claim.
type volumeTable struct {
	classes     map[string]bool
	attachments map[string][]index.Ref    // by volume
	reserved    map[index.Ref][]index.Ref // by claim
	labelled    map[label][]index.Ref
	// largest has one volume for each set that differs only in size and labels.
	largest []index.Ref
}

func newVolumeTable(g *Graph) *volumeTable {
	t := &volumeTable{
		classes: map[string]bool{}, attachments: map[string][]index.Ref{}, reserved: map[index.Ref][]index.Ref{}, labelled: map[label][]index.Ref{},
	}
	all := g.all("", "PersistentVolume")
	for _, volume := range all {
		spec := g.Value(volume).Get("spec")
		t.classes[spec.Text("storageClassName")] = true
		claim := index.RefTo("PersistentVolumeClaim", spec.Text("claimRef", "namespace"), spec.Text("claimRef", "name"))
		t.reserved[claim] = append(t.reserved[claim], volume)
		for _, pair := range LabelsOf(g, volume).Each() {
			at := label{pair.Key(), pair.Text()}
			t.labelled[at] = append(t.labelled[at], volume)
		}
	}
	t.largest = largestOfEachShape(g, all)
	for at, volumes := range t.labelled {
		t.labelled[at] = largestOfEachShape(g, volumes)
	}
	for _, attachment := range g.all(storageGroup, "VolumeAttachment") {
		volume := g.Value(attachment).Text("spec", "source", "persistentVolumeName")
		t.attachments[volume] = append(t.attachments[volume], attachment)
	}
	return t
}

func largestOfEachShape(g *Graph, volumes []index.Ref) []index.Ref {
	type shape struct {
		class, accessModes, mode, phase string
		reserved                        bool
	}
	largest := map[shape]index.Ref{}
	for _, volume := range volumes {
		v := g.Value(volume)
		var modes []string
		for _, mode := range v.Each("spec", "accessModes") {
			modes = append(modes, mode.Text())
		}
		key := shape{
			v.Text("spec", "storageClassName"), strings.Join(modes, ","), v.Text("spec", "volumeMode"), v.Text("status", "phase"),
			v.Get("spec", "claimRef") != nil,
		}
		size := kube.Quantity(v.Get("spec", "capacity", "storage"))
		if known, ok := largest[key]; !ok || size.Cmp(kube.Quantity(g.Value(known).Get("spec", "capacity", "storage"))) > 0 {
			largest[key] = volume
		}
	}
	return slices.SortedFunc(maps.Values(largest), index.Ref.Compare)
}

// VolumesFor returns the volumes among which is the one that comes nearest to a claim.
func VolumesFor(g *Graph, claim index.Ref) []index.Ref {
	spec := g.Value(claim).Get("spec")
	if named := index.RefTo("PersistentVolume", "", spec.Text("volumeName")); named.Name != "" {
		return slices.DeleteFunc([]index.Ref{named}, func(r index.Ref) bool { return g.Object(r) == nil })
	}
	t := g.volumes()
	volumes := slices.Concat(t.reserved[claim], t.largest)
	for _, pair := range spec.Each("selector", "matchLabels") {
		volumes = append(volumes, t.labelled[label{pair.Key(), pair.Text()}]...)
	}
	for _, requirement := range spec.Each("selector", "matchExpressions") {
		for _, value := range requirement.Each("values") {
			volumes = append(volumes, t.labelled[label{requirement.Text("key"), value.Text()}]...)
		}
	}
	return volumes
}
