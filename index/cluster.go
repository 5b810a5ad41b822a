package index

import (
	"cmp"
	"slices"
	"time"
)

// Cluster is what the ClusterVersion and Infrastructure objects say.
type Cluster struct {
	// Object is the ClusterVersion, or nil where the archive has none.
	Object   *Object
	ID, Name string
	Platform string
	// Topology is that of the control plane, or "" where it is not stated:
	// HighlyAvailable, HighlyAvailableArbiter, DualReplica, SingleReplica, or External for a hosted cluster.
	Topology string
	// Version is the last completed version, and Desired the one being applied.
	Version, Desired string
	History          []Update // newest first; the last is the install, unless the list was pruned
	Conditions       Conditions
}

// An Update is one item of the cluster's version history.
type Update struct {
	Version, State string
	// Completed is also set on an update that was abandoned.
	Started, Completed Time
	// Entry is that of its start.
	Entry *Entry
}

// Done reports whether the update reached its version.
func (u Update) Done() bool { return u.State == "Completed" }

// installBudget is how long an install may take.
const installBudget = 75 * time.Minute

// InstallEnd returns when the install ended or, if it has not, when it should have. It is 0 without a history.
func (c Cluster) InstallEnd() Time {
	if len(c.History) == 0 {
		return 0
	}
	install := c.History[len(c.History)-1]
	return cmp.Or(install.Completed, install.Started.Add(installBudget))
}

// InInstall reports whether t is before the end of the install.
func (ix *Index) InInstall(t Time) bool { return t <= ix.Cluster.InstallEnd() }

// Installing reports whether the gather was taken during an install that still had time.
func (ix *Index) Installing() bool {
	return len(ix.Cluster.History) == 1 && !ix.Cluster.History[0].Done() && ix.Horizon < ix.Cluster.InstallEnd()
}

// Recent is how lately something must have been seen to count as still going on.
const Recent = 15 * time.Minute

// Ongoing reports whether something last seen at t was still going on at the gather, and not just in the install.
func (ix *Index) Ongoing(t Time) bool { return !ix.InInstall(t) && ix.Quiet(t) <= Recent }

func readCluster(a *assembly) {
	for _, o := range a.ix.Objects("Infrastructure") {
		status := a.decode(o).Get("status")
		a.ix.Cluster.Topology = status.Text("controlPlaneTopology")
		a.ix.Cluster.Name = status.Text("infrastructureName")
		a.ix.Cluster.Platform = cmp.Or(status.Text("platformStatus", "type"), status.Text("platform"))
	}
	a.decodeAll("ClusterVersion", func(o *Object, v *Value) {
		conditions := readConditions(a, SourceVersion, o, v, versionSeverity)
		if c := &a.ix.Cluster; c.Object == nil && !o.past {
			c.Object, c.Conditions = o, conditions
			c.ID, c.Desired = v.Text("spec", "clusterID"), v.Text("status", "desired", "version")
			readHistory(a, o, v.Each("status", "history"))
		}
	})
}

func versionSeverity(condition, status string) Severity {
	switch condition + "=" + status {
	case "Failing=True", "Available=False", "Invalid=True", "ReleaseAccepted=False":
		return Error
	case "Upgradeable=False", "Failing=Unknown":
		return Warning
	}
	return Info
}

func readHistory(a *assembly, o *Object, items []*Value) {
	c := &a.ix.Cluster
	for i, item := range items {
		u := Update{
			Version: item.Text("version"), State: item.Text("state"),
			Started: ParseTime(item.Text("startedTime")), Completed: ParseTime(item.Text("completionTime")),
		}
		a.saw(max(u.Started, u.Completed))
		what := "Install of " + u.Version
		if i+1 < len(items) {
			what = "Update from " + items[i+1].Text("version") + " to " + u.Version
		}
		start := Entry{
			Time: u.Started, End: u.Completed, Object: o.Ref, Reason: "Started", Message: what + " started",
			Origin: o.Origin.At(item), Source: SourceVersion,
		}
		if !u.Done() && i > 0 {
			start.Message, start.Severity = what+" started, and never completed", Warning
		}
		u.Entry = a.timeline.add(start, u.Version)
		if u.Done() && u.Completed != 0 {
			a.timeline.add(Entry{
				Time: u.Completed, Object: o.Ref, Reason: "Completed", Message: what + " completed",
				Origin: o.Origin.At(item.Get("completionTime")), Source: SourceVersion, order: 1,
			}, u.Version, "completed")
		}
		c.History = append(c.History, u)
		if c.Version == "" && u.Done() {
			c.Version = u.Version
		}
	}
	state := ""
	for i, u := range slices.Backward(c.History) {
		if u.Started == 0 {
			continue
		}
		done := u.Done() && u.Completed != 0
		a.history.record(o.Ref, Updating, change{
			at: u.Started, from: state, to: True, reason: u.Version, current: i == 0 && !u.Done(),
		})
		state = True
		if done {
			state = False
			a.history.record(o.Ref, Updating, change{at: u.Completed, from: True, to: False, reason: u.Version, current: i == 0})
		}
	}
}
