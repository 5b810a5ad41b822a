// Package scan is the first stage of opening an archive: one pass, which gives plain values for each file.
//
// A File depends on that file's path and bytes and on the Options, never on
// another file or on the order of the pass. It has exported fields only, and
// refers to text by position, so that it can be stored and loaded again.
//
// Times are nanoseconds since 1970, and 0 means none.
package scan

import (
	"inquest/index/internal/kinds"
	"inquest/index/internal/layout"
	"inquest/index/internal/logline"
	"inquest/index/internal/logstore"
	"inquest/index/internal/yamlscan"
)

// A Result is what one archive holds.
type Result struct {
	// Files are those that something was read from, in the archive's order.
	Files []*File
	// Skipped is set where the Options passed over a part of the archive.
	Skipped bool
}

// A File is what one file holds. Place.Content says which fields can be set.
type File struct {
	// Position is that of the file in archive.Archive.Files.
	Position int
	Place    layout.File
	Problems []Problem
	// Latest is the newest moment at which it says that something happened.
	Latest int64

	Objects []Object
	Alerts  []Alert
	// Credentials are the values found in fields that are meant to hold one.
	Credentials []string
	// WholeList is set where it holds a List, even an empty one, of which nothing is lost.
	WholeList bool

	// Kinds are those that the cluster served.
	Kinds []kinds.Kind

	Log *Log

	// GatherTimes are the lines of a timestamp file.
	GatherTimes []int64
	// GatherErrors are the failures that the collector logged.
	GatherErrors []Note
	// LastComplaint is the last line of its log that is worded as an error, which a good gather may have too.
	LastComplaint Note
	Etcd          *Etcd
}

// A Problem is a part of a file that was not read.
type Problem struct {
	Line    int
	Damage  bool // data was lost
	Message string
}

// A Note is a text and the line that it stands on.
type Note struct {
	Line int
	Text string
}

// An Object is what is needed of every Kubernetes object. At most one of the last four fields is set.
type Object struct {
	Ref             kinds.Ref
	Owner           *kinds.Ref // its controller or first owner
	Created         int64
	ResourceVersion uint64
	Line            int
	Text            Text
	// Member, if not 0, says that Text is a list that cannot be parsed in parts, and counts from 1 among its Members.
	Member int
	// Suspect is set where it may lack its end.
	Suspect bool
	// Parts is its content, in place of Text, where the file has it in another Form.
	Parts []yamlscan.Part

	Status      *Status
	Event       *Event
	Pod         *Pod
	Certificate *Certificate
	Definition  *kinds.Kind
}

// A Text is a stretch of a file that can be parsed on its own.
type Text struct {
	Offset     int64
	Size, Line int32
	Item       bool // it is an element of a list
}

// An Event is the content of an Event object, in either API group.
type Event struct {
	// ID is that of its entry.
	ID, Pattern     uint64
	First, Last     int64
	Object          kinds.Ref
	Node, Sender    string
	Type            string
	Reason, Message string
	Count           int
}

// A Pod is a pod's placement and status.
type Pod struct {
	Node, IP, Revision, SCC string
	Phase, Reason, Message  string
	Deleting, Ready         bool
	ReadyChanged            int64
	Unscheduled             *Condition
	Containers              []Container
}

// A Container is the status of one container.
type Container struct {
	Name          string
	Init, Sidecar bool
	Ready         bool
	Restarts      int
	State, Last   ContainerState
}

// A ContainerState is one instance of a container.
type ContainerState struct {
	Phase, Reason, Message string
	ExitCode               int
	Started, Finished      int64
	Line                   int
}

// A Condition is one item of status.conditions.
type Condition struct {
	Type, Status, Reason, Message string
	Since                         int64
	Line                          int
}

// A Certificate is the certificate in a Secret.
type Certificate struct {
	NotBefore, NotAfter int64
	Issuer              string
	// ExpiryLine is where its end is stated.
	ExpiryLine int
	// Managed is set where an operator rotates it, and Original where this Secret is the one that it rotates.
	Managed, Original bool
	// Fingerprint hashes the certificate. It is 0 where the Secret's data was left out.
	Fingerprint uint64
}

// An Alert is a firing or pending alert.
type Alert struct {
	Name, Message    string
	Firing, Silenced bool
	Runbook          string
	Labels           map[string]string
	Since            int64
	Line             int
}

// A Log is the summary of a log or an audit log.
type Log struct {
	Blocks []*logstore.Block
	// Opening hashes its first line.
	Opening uint64
	// Clock is the year and zone that the log itself states.
	Clock logline.Clock
	// ByUnit is set for a journal that is not of the one unit that its name says.
	ByUnit bool
	// Tail is set where the text of its blocks was let go.
	Tail logstore.Tail
}

// Etcd is what one call of etcdctl reported.
type Etcd struct {
	Endpoints []EtcdEndpoint
	Alarms    []EtcdAlarm
	Members   []EtcdMember
}

// An EtcdAlarm is an alarm that a member has raised.
type EtcdAlarm struct {
	Note
	Member uint64
}

// An EtcdMember is an item of etcd's list of members.
type EtcdMember struct {
	ID      uint64
	Name    string
	URLs    []string // for clients
	Learner bool
	Line    int
}

// An EtcdEndpoint is the health or the status of one member.
type EtcdEndpoint struct {
	URL                        string
	Line                       int
	Unhealthy                  bool
	Error                      string
	Member, Leader             uint64
	Version                    string
	Term                       int
	DBSize, DBSizeInUse, Quota int
	Errors                     []string
}
