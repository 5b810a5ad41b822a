package scan

import (
	"cmp"
	"slices"

	"inquest/index/internal/yamlscan"
)

const podFields = managerFields + `metadata.labels.revision metadata.deletionTimestamp metadata.annotations spec.nodeName spec.hostNetwork
	spec.containers.env spec.containers.name spec.initContainers.env spec.initContainers.name spec.initContainers.restartPolicy
	status.phase status.reason status.message status.podIP status.conditions status.containerStatuses status.initContainerStatuses`

func decodePod(r *fileReader, o *Object, v *yamlscan.Node) {
	meta, spec, status := v.Get("metadata"), v.Get("spec"), v.Get("status")
	findCredentials(r, o, spec)
	p := &Pod{
		Node:     r.text(spec, "nodeName"),
		Revision: r.text(meta, "labels", "revision"),
		SCC:      r.text(meta, "annotations", "openshift.io/scc"),
		Deleting: meta.Text("deletionTimestamp") != "",
		Phase:    r.text(status, "phase"),
		Reason:   r.text(status, "reason"),
		Message:  r.text(status, "message"),
	}
	if !spec.Bool("hostNetwork") {
		p.IP = r.text(status, "podIP")
	}
	for _, c := range Conditions(v) {
		r.out.Latest = max(r.out.Latest, c.Since)
		switch {
		case c.Type == "Ready":
			p.Ready, p.ReadyChanged = c.Status == "True", c.Since
		case c.Type == "PodScheduled" && c.Status == "False":
			p.Unscheduled = &Condition{
				Type: "PodScheduled", Status: "False", Reason: r.keep(c.Reason), Message: r.keep(c.Message),
				Since: c.Since, Line: c.Line,
			}
		}
	}
	for _, item := range status.Each("initContainerStatuses") {
		c := decodeContainer(r, item)
		c.Init = true
		c.Sidecar = slices.ContainsFunc(spec.Each("initContainers"), func(declared *yamlscan.Node) bool {
			return declared.Text("name") == c.Name && declared.Text("restartPolicy") == "Always"
		})
		p.Containers = append(p.Containers, c)
	}
	for _, item := range status.Each("containerStatuses") {
		p.Containers = append(p.Containers, decodeContainer(r, item))
	}
	o.Pod = p
	if writes := readWrites(r, v); writes != nil {
		o.Status = &Status{Writes: writes}
	}
}

func decodeContainer(r *fileReader, status *yamlscan.Node) Container {
	return Container{
		Name:     r.text(status, "name"),
		Ready:    status.Bool("ready"),
		Restarts: status.Int("restartCount"),
		State:    decodeContainerState(r, status.Get("state")),
		Last:     decodeContainerState(r, status.Get("lastState")),
	}
}

func decodeContainerState(r *fileReader, state *yamlscan.Node) ContainerState {
	v := cmp.Or(state.Get("waiting"), state.Get("running"), state.Get("terminated"))
	return ContainerState{
		Phase: r.keep(v.Key()), Reason: r.text(v, "reason"), Message: r.text(v, "message"), ExitCode: v.Int("exitCode"),
		Started: r.time(v, "startedAt"), Finished: r.time(v, "finishedAt"), Line: v.Line(),
	}
}
