package show

import (
	"maps"
	"slices"

	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
	"inquest/internal/kube/ignition"
)

var filesTopic = &Topic{
	Name:    "files",
	Answers: "each file and unit on the nodes, and which MachineConfig wrote it last",
	run:     showFiles,
}

type nodeFile struct {
	about
	Pool      string   `show:"pool"`
	Path      string   `show:"path"`
	Type      string   `show:"type"`
	State     string   `show:"state"`
	Size      *size    `show:"size"`
	WrittenBy string   `show:"writtenBy"`
	Overrides []string `show:"overrides"`
}

func showFiles(p *pass) {
	var rows []nodeFile
	var absent []string
	for _, pool := range p.Pools {
		files, missing := filesOfPool(p, pool)
		rows, absent = append(rows, files...), append(absent, missing...)
		overridden := 0
		for _, f := range files {
			if len(f.Overrides) > 0 {
				overridden++
			}
		}
		if len(files) > 0 {
			p.say("Pool %s has %s, %d written more than once.", pool.Name, prose.Count(len(files), "path"), overridden)
		}
	}
	table := addTable(p, "files", "Files and units, in each pool's target config", rows)
	slices.Sort(absent)
	switch {
	case len(p.Pools) == 0:
		table.Missing = "no MachineConfigPools were collected"
	case len(p.Objects("MachineConfig")) == 0:
		table.Missing = "no MachineConfigs were collected"
	case len(absent) > 0:
		table.Missing = "these MachineConfigs were not collected: " + prose.List(slices.Compact(absent))
	case len(rows) == 0:
		table.Missing = "the MachineConfigs were collected without their content"
	}
}

// filesOfPool merges the pool's MachineConfigs as the controller does: a later one replaces what an earlier wrote.
// What only the rendered config has is credited to that.
func filesOfPool(p *pass, pool *index.Pool) (rows []nodeFile, missing []string) {
	byPath := map[string]nodeFile{}
	write := func(config kube.Item, f ignition.File) {
		row := nodeFile{Pool: pool.Name, Path: f.Path, Type: f.Type, State: f.State, WrittenBy: config.Name}
		row.about = about{object: config.Ref, origin: config.Origin.At(f.Source)}
		if f.Size >= 0 {
			row.Size = new(size(f.Size))
		}
		if earlier, ok := byPath[f.Path]; ok {
			row.Overrides = append(earlier.Overrides, earlier.WrittenBy)
		}
		byPath[f.Path] = row
	}
	for _, name := range sourcesOf(p, pool) {
		config := p.item(p.Object(index.RefTo("MachineConfig", "", name)))
		if config.Object == nil {
			missing = append(missing, name)
		}
		for _, f := range ignition.Files(config.Value) {
			write(config, f)
		}
	}
	rendered := p.item(p.Object(index.RefTo("MachineConfig", "", pool.DesiredConfig)))
	for _, f := range ignition.Files(rendered.Value) {
		if _, ok := byPath[f.Path]; !ok {
			write(rendered, f)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		rows = append(rows, byPath[path])
	}
	return rows, missing
}

// sourcesOf names the MachineConfigs of the pool's target, in the order in which they are merged.
func sourcesOf(p *pass, pool *index.Pool) []string {
	it := p.item(pool.Object)
	names := kube.Texts(it.At("spec.configuration.source"), "name")
	if len(names) == 0 {
		names = kube.Texts(it.At("status.configuration.source"), "name")
	}
	slices.Sort(names)
	return names
}
