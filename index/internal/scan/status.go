package scan

import (
	"inquest/index/internal/logline"
	"inquest/index/internal/status"
	"inquest/index/internal/yamlscan"
)

const managerFields = " metadata.managedFields.manager metadata.managedFields.time metadata.managedFields.subresource "

// statusFields are read of every object but events and pods, which are many and have a reading of their own.
const statusFields = managerFields + status.Paths + " "

// A Status is what an object of any kind says of its troubles, and of who wrote it.
type Status struct {
	Troubles []Trouble
	Writes   []Write
	// Copy is set on the copies that OLM makes of a ClusterServiceVersion.
	Copy bool
}

// A Trouble is a failing condition, phase or error field.
type Trouble struct {
	Condition
	Waiting bool
}

// A Write is the last that one field manager made to an object.
type Write struct {
	Manager  string
	Time     int64
	ToStatus bool
}

func readWrites(r *fileReader, v *yamlscan.Node) []Write {
	managers := v.Each("metadata", "managedFields")
	if len(managers) == 0 {
		return nil
	}
	writes := make([]Write, len(managers))
	for i, m := range managers {
		writes[i] = Write{Manager: r.text(m, "manager"), Time: logline.ParseTime(m.Text("time")), ToStatus: m.Text("subresource") == "status"}
	}
	return writes
}

// readStatus returns nil for an object that has nothing to tell.
func readStatus(r *fileReader, v *yamlscan.Node) *Status {
	s := Status{Copy: v.Text("status", "reason") == "Copied", Writes: readWrites(r, v)}
	for _, t := range status.Read(v) {
		s.Troubles = append(s.Troubles, Trouble{
			Condition: Condition{
				Type: r.keep(t.Condition), Status: r.keep(t.Status), Reason: r.keep(t.Reason), Message: r.keep(t.Message),
				Since: logline.ParseTime(t.Since), Line: t.Line,
			},
			Waiting: t.Waiting,
		})
	}
	if len(s.Troubles) == 0 && len(s.Writes) == 0 && !s.Copy {
		return nil
	}
	return &s
}
