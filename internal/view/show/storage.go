package show

import (
	"cmp"
	"slices"

	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

var storageTopic = &Topic{
	Name:    "storage",
	Answers: "storage classes, claims with their volumes and pods, and volumes without a claim",
	run:     showStorage,
}

type storageClass struct {
	about
	Name        string `show:"name"`
	Default     bool   `show:"default"`
	Provisioner string `show:"provisioner"`
	Binding     string `show:"binding"`
	Reclaim     string `show:"reclaim"`
}

type claim struct {
	about
	Namespace string   `show:"namespace"`
	Name      string   `show:"name"`
	Phase     string   `show:"phase"`
	Size      *size    `show:"size"`
	Class     string   `show:"class"`
	Volume    string   `show:"volume,wide"`
	Pods      []string `show:"pods"`
	Problem   string   `show:"problem"`
}

type volume struct {
	about
	Name    string `show:"name"`
	Phase   string `show:"phase"`
	Size    *size  `show:"size"`
	Class   string `show:"class"`
	Problem string `show:"problem"`
}

func showStorage(p *pass) {
	var classes []storageClass
	var defaults []string
	for _, it := range p.items("storageclasses") {
		row := storageClass{
			about: aboutObject(it.Object), Name: it.Name, Default: kube.IsDefaultClass(it),
			Provisioner: it.Text("provisioner"), Binding: it.Text("volumeBindingMode"), Reclaim: it.Text("reclaimPolicy"),
		}
		if classes = append(classes, row); row.Default {
			defaults = append(defaults, it.Name)
		}
	}
	switch table := addTable(p, "classes", "Storage classes", classes); {
	case len(classes) == 0 && !p.listed("storageclasses"):
		table.Missing = "no StorageClasses were collected"
	case len(defaults) == 0:
		p.say("There is no default storage class.")
	default:
		p.say("The default storage %s %s.", prose.Pick(len(defaults), "class is", "classes are"), prose.List(defaults))
	}
	addClaims(p)
	var volumes []volume
	for _, it := range p.items("persistentvolumes") {
		if phase := it.Text("status", "phase"); phase != "Bound" {
			row := volume{
				about: aboutObject(it.Object),
				Name:  it.Name,
				Phase: phase,
				Size:  storageIn(it.Get("spec", "capacity")),
				Class: it.Text("spec", "storageClassName"),
			}
			if phase == "Failed" {
				row.severity, row.Problem = index.Error, it.Text("status", "message")
			}
			volumes = append(volumes, row)
		}
	}
	if table := addTable(p, "volumes", "Volumes that are not bound", volumes); len(p.Objects("PersistentVolume")) == 0 && !p.listed("persistentvolumes") {
		table.Missing = "no PersistentVolumes were collected"
	}
}

func storageIn(resources *index.Value) *size {
	if resources.Get("storage") == nil {
		return nil
	}
	return new(size(kube.ResourcesOf(resources).Amount("storage")))
}

func addClaims(p *pass) {
	var rows, unbound []claim
	for _, it := range p.items("persistentvolumeclaims") {
		row := claim{
			about: aboutObject(it.Object), Namespace: it.Namespace, Name: it.Name, Phase: it.Text("status", "phase"), Volume: it.Text("spec", "volumeName"),
			Size: cmp.Or(storageIn(it.Get("status", "capacity")), storageIn(it.At("spec.resources.requests"))), Class: it.Text("spec", "storageClassName"),
		}
		for _, edge := range p.graph().Dependants(it.Ref) {
			if edge.From.Kind == "Pod" {
				row.Pods = append(row.Pods, edge.From.Name)
			}
		}
		if row.Phase == "Bound" {
			rows = append(rows, row)
			continue
		}
		row.severity, row.Problem = index.Warning, p.graph().Health(it.Ref).Message
		unbound = append(unbound, row)
	}
	table := addTable(p, "claims", "Claims", slices.Concat(unbound, rows))
	if table.Top = 30; len(table.Rows) > 0 {
		p.say("%d of %s bound.", len(rows), prose.Count(len(table.Rows), "claim"))
	} else if !p.listed("persistentvolumeclaims") {
		table.Missing = "no PersistentVolumeClaims were collected"
	}
}
