package index

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"inquest/index/internal/layout"
	"inquest/index/internal/scan"
	"inquest/internal/base/match"
)

// Etcd is what etcdctl reported during the gather, and how the cluster sets etcd up.
type Etcd struct {
	Endpoints []EtcdEndpoint
	Alarms    []Note
	// AlarmsListed is set where the list of alarms was collected, so that none means none.
	AlarmsListed bool
	// MemberList is etcd's own list of members, with its learners.
	MemberList []EtcdMember
	// Members counts those that vote, by etcd's own list, else by its operator, else by the endpoints. It may be 0.
	Members int
	// Quota is the most bytes that a member's database may hold. It is 0 where the archive does not state it.
	Quota int
}

// An EtcdEndpoint is one member's address, health and size.
type EtcdEndpoint struct {
	URL       string
	Unhealthy *Note // the health check's error, if it failed
	DBSize    int
	Origin    Origin // of the size, or else of the health check
	// Checked is set where its health was checked.
	Checked bool

	// The rest is from its status. Member and Leader are ids.
	Member, Leader    uint64
	Version           string
	Term, DBSizeInUse int
	Error             string // all that it reports, joined by "; "
}

// An EtcdMember is an item of etcd's list of members.
type EtcdMember struct {
	ID      uint64
	Name    string
	URLs    []string // for clients
	Learner bool
	Alarms  []string
	Origin  Origin
}

func (e *Etcd) endpoint(url string) *EtcdEndpoint {
	i := slices.IndexFunc(e.Endpoints, func(known EtcdEndpoint) bool { return known.URL == url })
	if i < 0 {
		i = len(e.Endpoints)
		e.Endpoints = append(e.Endpoints, EtcdEndpoint{URL: url})
	}
	return &e.Endpoints[i]
}

// add takes in one report of etcdctl. alarms collects those of each member; their file sorts before the members'.
func (e *Etcd) add(report *scan.Etcd, content layout.Content, file sourceFile, alarms map[uint64][]string) {
	e.AlarmsListed = e.AlarmsListed || content == layout.EtcdAlarms
	if len(report.Members) > 0 {
		e.MemberList, e.Members = nil, 0
	}
	for _, m := range report.Members {
		e.MemberList = append(e.MemberList, EtcdMember{
			ID: m.ID, Name: m.Name, URLs: m.URLs, Learner: m.Learner, Alarms: alarms[m.ID], Origin: file.at(m.Line),
		})
		if !m.Learner {
			e.Members++
		}
	}
	for _, alarm := range report.Alarms {
		e.Alarms = append(e.Alarms, Note{Text: alarm.Text, Origin: file.at(alarm.Line)})
		alarms[alarm.Member] = append(alarms[alarm.Member], alarm.Text)
	}
	for _, item := range report.Endpoints {
		endpoint := e.endpoint(item.URL)
		if content == layout.EtcdStatus {
			endpoint.DBSize, endpoint.Origin = item.DBSize, file.at(item.Line)
			e.Quota = cmp.Or(item.Quota, e.Quota)
			endpoint.Member, endpoint.Leader, endpoint.Version = item.Member, item.Leader, item.Version
			endpoint.Term, endpoint.DBSizeInUse = item.Term, item.DBSizeInUse
			endpoint.Error = strings.Join(item.Errors, "; ")
			continue
		}
		endpoint.Checked, endpoint.Origin = true, cmp.Or(endpoint.Origin, file.at(item.Line))
		if item.Unhealthy {
			endpoint.Unhealthy = &Note{Text: item.Error, Origin: file.at(item.Line)}
		}
	}
}

// readEtcd takes the reports of the newest gather that has any. Loose files have no date, and are sent after the gather.
func readEtcd(a *assembly, inputs []scannedArchive) {
	etcd, newest := &a.ix.Etcd, Time(-1)
	for position, input := range inputs {
		reports, alarms := map[Time]*Etcd{}, map[uint64][]string{}
		for i, f := range input.Files {
			if f.Etcd == nil {
				continue
			}
			at := input.gathers[i].until
			if reports[at] == nil {
				reports[at] = &Etcd{}
				clear(alarms)
			}
			reports[at].add(f.Etcd, f.Place.Content, input.file(i, position), alarms)
		}
		for at, reported := range reports {
			if at > newest && len(reported.Endpoints)+len(reported.Alarms)+reported.Members > 0 {
				*etcd, newest = *reported, at
			}
		}
	}
	if etcd.Quota == 0 {
		etcd.Quota = configuredEtcdQuota(a)
	}
	if etcd.Members == 0 {
		etcd.Members = cmp.Or(etcdMembersByOperator(a), etcdMembersByEndpoints(etcd.Endpoints))
	}
}

// configuredEtcdQuota prefers what a member runs with to what the operator is asked for.
func configuredEtcdQuota(a *assembly) int {
	for _, p := range a.ix.Pods {
		if p.Namespace != "openshift-etcd" || p.Name != "etcd-"+p.Node {
			continue
		}
		for _, container := range a.decode(p.Object).Each("spec", "containers") {
			for _, variable := range container.Each("env") {
				if variable.Text("name") == "ETCD_QUOTA_BACKEND_BYTES" && variable.Int("value") > 0 {
					return variable.Int("value")
				}
			}
		}
	}
	for _, o := range a.ix.Objects("Etcd") {
		if gibibytes := a.decode(o).Int("spec", "backendQuotaGiB"); gibibytes > 0 {
			return gibibytes << 30
		}
	}
	return 0
}

// etcdMemberCount finds "3 members are available" and "2 of 5 members are available".
var etcdMemberCount = match.MustCompile(`(\d+) members are available`)

func etcdMembersByOperator(a *assembly) int {
	var conditions Conditions
	if op := a.ix.Operator("etcd"); op != nil {
		conditions = op.Conditions
	}
	for _, o := range a.ix.Objects("Etcd") {
		conditions = slices.Concat(conditions, ConditionsOf(o, a.decode(o)))
	}
	for _, c := range conditions {
		if found := etcdMemberCount.FindStringSubmatch(c.Message); found != nil {
			members, _ := strconv.Atoi(found[1])
			return members
		}
	}
	return 0
}

// etcdMembersByEndpoints leaves out the local sockets that some releases list for each member too.
func etcdMembersByEndpoints(endpoints []EtcdEndpoint) (members int) {
	for _, endpoint := range endpoints {
		if !strings.HasPrefix(endpoint.URL, "unix") {
			members++
		}
	}
	return members
}
