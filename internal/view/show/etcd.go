package show

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
	"inquest/internal/base/timebin"
)

const etcdNamespace = "openshift-etcd"

var etcdTopic = &Topic{
	Name:    "etcd",
	Answers: "members, leader, size against the quota, alarms, elections, and slow applies and syncs",
	Reads:   []string{etcdNamespace},
	run:     showEtcd,
}

type etcdMember struct {
	about
	Name      string   `show:"name"`
	ID        string   `show:"id"`
	Role      string   `show:"role"`
	Health    string   `show:"health"`
	Version   string   `show:"version"`
	Size      *size    `show:"size"`
	InUse     *size    `show:"inUse"`
	Quota     size     `show:"quota"`
	QuotaUsed *percent `show:"quotaUsed"`
	Term      *int     `show:"term,wide"`
	Endpoint  string   `show:"endpoint,wide"`
	Alarms    []string `show:"alarms"`
	Error     string   `show:"error"`
}

type etcdElection struct {
	about
	Time   index.Time `show:"time"`
	Term   int        `show:"term"`
	Leader string     `show:"leader"`
	ID     string     `show:"id"`
}

type etcdSlowness struct {
	about
	From           index.Time     `show:"from"`
	Member         string         `show:"member"`
	Applies        int            `show:"slowApplies"`
	SlowestApply   *time.Duration `show:"slowestApply"`
	Syncs          int            `show:"slowSyncs"`
	SlowestSync    *time.Duration `show:"slowestSync"`
	LateHeartbeats int            `show:"lateHeartbeats"`
}

func showEtcd(p *pass) {
	members := etcdMembers(p)
	table := addTable(p, "members", "Members", members)
	if len(members) == 0 {
		table.Missing = "etcd_info, the output of etcdctl, was not collected"
	} else {
		sayEtcdHealth(p, members)
	}
	if op := p.Operator("etcd"); op != nil && op.Degraded().Is(index.True) {
		p.say("Its operator is degraded: %s", prose.Clip(op.Degraded().Message, 200))
	}

	defer addObjectCounts(p) // its table comes last

	var logs []*index.Log
	for _, log := range p.Logs {
		if log.IsOfEtcd() {
			logs = append(logs, log)
		}
	}
	elections, slow := readEtcdLogs(p, logs, members)
	electionTable := addTable(p, "elections", "Elections, newest first", elections)
	electionTable.Top = 10
	slowTable := addTable(p, "slow", "Slow applies and syncs", binSlowness(p, slow))
	if len(logs) == 0 {
		electionTable.Missing = "the members' logs were not collected"
		slowTable.Missing = electionTable.Missing
		return
	}
	addPercentiles(p, slow)
	var total etcdSlowness
	for _, s := range slow {
		total.add(s)
	}
	p.say("Its logs show %s, %d slow %s and %s.", prose.Count(len(elections), "election"),
		total.Applies, prose.Pick(total.Applies, "apply", "applies"), prose.Count(total.Syncs, "slow sync"))
}

// etcdMembers joins the list of members with the reports of their endpoints. Either may be missing.
func etcdMembers(p *pass) (members []etcdMember) {
	var endpoints []index.EtcdEndpoint
	for _, e := range p.Etcd.Endpoints {
		if !strings.HasPrefix(e.URL, "unix") { // listed by 4.8, and never reachable
			endpoints = append(endpoints, e)
		}
	}
	for _, m := range p.Etcd.MemberList {
		isOwn := func(e index.EtcdEndpoint) bool {
			return e.Member == m.ID && m.ID != 0 || slices.Contains(m.URLs, e.URL)
		}
		var endpoint index.EtcdEndpoint
		if i := slices.IndexFunc(endpoints, isOwn); i >= 0 {
			endpoint = endpoints[i]
		}
		endpoints = slices.DeleteFunc(endpoints, isOwn)
		members = append(members, etcdMemberOf(p, m, endpoint))
	}
	for _, e := range endpoints {
		members = append(members, etcdMemberOf(p, index.EtcdMember{ID: e.Member, Name: nodeAt(p, e.URL)}, e))
	}
	slices.SortFunc(members, func(a, b etcdMember) int { return strings.Compare(a.Name, b.Name) })
	return members
}

// nodeAt names the node with the address in a URL or, without one, gives the URL.
func nodeAt(p *pass, endpoint string) string {
	if parsed, err := url.Parse(endpoint); err == nil {
		for _, n := range p.Nodes {
			if slices.Contains(n.Addresses, parsed.Hostname()) {
				return n.Name
			}
		}
	}
	return endpoint
}

// nearQuota is the share of its quota from which a database deserves attention.
const nearQuota = 80

func etcdMemberOf(p *pass, m index.EtcdMember, e index.EtcdEndpoint) etcdMember {
	const defaultQuota = 8 << 30
	row := etcdMember{
		Name: cmp.Or(m.Name, "(not started)"), Health: "unknown", Version: e.Version, Endpoint: e.URL, Alarms: m.Alarms,
		Quota: size(cmp.Or(p.Etcd.Quota, defaultQuota)), Error: e.Error,
	}
	row.object = index.RefTo("Pod", etcdNamespace, "etcd-"+m.Name)
	row.origin = cmp.Or(e.Origin, m.Origin)
	if m.ID != 0 {
		row.ID = strconv.FormatUint(m.ID, 16)
	}
	switch {
	case m.Learner:
		row.Role = "learner"
	case e.Leader != 0 && e.Leader == m.ID:
		row.Role = "leader"
	case e.Leader != 0:
		row.Role = "follower"
	}
	if e.DBSize > 0 {
		row.Size, row.QuotaUsed = new(size(e.DBSize)), new(percent(100*size(e.DBSize)/row.Quota))
	}
	if e.DBSizeInUse > 0 {
		row.InUse = new(size(e.DBSizeInUse))
	}
	if e.Term > 0 {
		row.Term = &e.Term
	}
	switch {
	case e.Unhealthy != nil:
		row.Health, row.Error, row.origin = "unhealthy", e.Unhealthy.Text, e.Unhealthy.Origin
	case e.Checked:
		row.Health = "healthy"
	}
	switch {
	case e.Unhealthy != nil || len(m.Alarms) > 0 || row.Error != "":
		row.severity = index.Error
	case !e.Checked || row.QuotaUsed != nil && *row.QuotaUsed >= nearQuota:
		row.severity = index.Warning
	}
	return row
}

func sayEtcdHealth(p *pass, members []etcdMember) {
	byHealth := map[string][]string{}
	voters, healthyVoters, leader := 0, 0, ""
	var largest *etcdMember
	for _, m := range members {
		byHealth[m.Health] = append(byHealth[m.Health], m.Name)
		if m.Role != "learner" {
			voters++
			if m.Health == "healthy" {
				healthyVoters++
			}
		}
		if m.Role == "leader" {
			leader = m.Name
		}
		if m.Size != nil && (largest == nil || *m.Size > *largest.Size) {
			largest = &m
		}
	}
	voters = max(voters, p.Etcd.Members)
	text := fmt.Sprintf("%d of %s healthy", healthyVoters, prose.Count(voters, "member"))
	if len(byHealth["unknown"]) == len(members) {
		text = "The members' health was not collected"
	} else if names := byHealth["unknown"]; len(names) > 0 {
		text += "; no health check of " + prose.List(names) + " was collected"
	}
	if names := byHealth["unhealthy"]; len(names) > 0 {
		text += "; " + prose.List(names) + " failed the health check"
		if quorum := voters/2 + 1; healthyVoters >= quorum {
			text += ", and quorum holds"
		} else if voters-len(names) < quorum {
			text += ", and quorum is lost"
		}
	}
	if leader != "" {
		text += "; the leader is " + leader
	}
	p.say("%s.", text)

	if largest != nil {
		quota := "its quota"
		if p.Etcd.Quota == 0 {
			quota = "the default quota"
		}
		p.say("The largest database holds %s, %d%% of %s of %s.", largest.Size, *largest.QuotaUsed, quota, largest.Quota)
	}
	var alarms []string
	for _, alarm := range p.Etcd.Alarms {
		alarms = append(alarms, alarm.Text)
	}
	switch {
	case len(alarms) > 0:
		p.say("Alarms: %s.", prose.List(slices.Compact(alarms)))
	case p.Etcd.AlarmsListed:
		p.say("There are no alarms.")
	default:
		p.say("The list of alarms was not collected.")
	}
}

// The messages have a JSON form and, up to etcd 3.3, a plain one.
var (
	electedLine = match.MustCompile(
		`(?:(?:elected leader|changed leader from \w+ to) (\w+)|(\w+) became leader) at term (\d+)`)
	slowApplyLine = match.MustCompile(
		`apply request took too long".*?"took":"([^"]+)"|took too long \(([^)]+)\) to execute`)
	slowSyncLine = match.MustCompile(`slow fdatasync".*?"took":"([^"]+)"|sync duration of ([^,]+), expected`)
)

const lateHeartbeat = "failed to send out heartbeat on time"

func mayConcernEtcd(text string) bool {
	fragments := []string{" at term ", "took too long", "slow fdatasync", "sync duration of", lateHeartbeat}
	return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(text, fragment) })
}

// readEtcdLogs returns each term's election once, though every member logs it, and a row for each slow operation.
func readEtcdLogs(p *pass, logs []*index.Log, members []etcdMember) (elections []etcdElection, slow []etcdSlowness) {
	byTerm := map[int]etcdElection{}
	search := index.Search{Logs: logs, Prefilter: mayConcernEtcd}
	search.Match = func(l *index.Line) bool { return mayConcernEtcd(l.Raw) }
	for line, err := range p.Search(p.ctx, search) {
		if err != nil {
			p.check(err)
			break
		}
		at := about{object: line.Log.Object, origin: line.Origin()}
		s := etcdSlowness{about: at, From: line.Time, Member: strings.TrimPrefix(line.Log.Object.Name, "etcd-")}
		if found := electedLine.FindStringSubmatch(line.Payload); found != nil {
			e := etcdElection{about: at, Time: line.Time, ID: found[1] + found[2], Leader: "(no longer listed)"}
			e.Term, _ = strconv.Atoi(found[3])
			if i := slices.IndexFunc(members, func(m etcdMember) bool { return m.ID == e.ID }); i >= 0 {
				e.Leader = members[i].Name
			} else if len(p.Etcd.MemberList) == 0 {
				e.Leader = ""
			}
			if _, seen := byTerm[e.Term]; !seen {
				byTerm[e.Term] = e
			}
			continue
		}
		if strings.Contains(line.Payload, lateHeartbeat) {
			s.LateHeartbeats = 1
		} else if s.SlowestApply = tookIn(slowApplyLine, line.Payload); s.SlowestApply != nil {
			s.Applies = 1
		} else if s.SlowestSync = tookIn(slowSyncLine, line.Payload); s.SlowestSync != nil {
			s.Syncs = 1
		} else {
			continue
		}
		slow = append(slow, s)
	}
	return slices.SortedFunc(maps.Values(byTerm), func(a, b etcdElection) int { return b.Term - a.Term }), slow
}

func tookIn(message *match.Regexp, text string) *time.Duration {
	found := message.FindStringSubmatch(text)
	if found == nil {
		return nil
	}
	took, _ := time.ParseDuration(found[1] + found[2]) // it still counts without its length
	return &took
}

func (s *etcdSlowness) add(other etcdSlowness) {
	longer := func(a, b *time.Duration) *time.Duration {
		if a == nil || b != nil && *b > *a {
			return b
		}
		return a
	}
	s.Applies += other.Applies
	s.Syncs += other.Syncs
	s.LateHeartbeats += other.LateHeartbeats
	s.SlowestApply = longer(s.SlowestApply, other.SlowestApply)
	s.SlowestSync = longer(s.SlowestSync, other.SlowestSync)
}

// binSlowness adds up operations, which are in time order, by stretch of time and member.
func binSlowness(p *pass, operations []etcdSlowness) (rows []etcdSlowness) {
	const mostBins = 12
	first := slices.IndexFunc(operations, func(s etcdSlowness) bool { return s.From != 0 })
	if first < 0 {
		return nil
	}
	scale := timebin.Over(operations[first].From, max(p.Now, operations[len(operations)-1].From), mostBins)
	for _, s := range operations[first:] {
		from := scale.From(scale.Bin(s.From))
		i := slices.IndexFunc(rows, func(row etcdSlowness) bool { return row.From == from && row.Member == s.Member })
		if i < 0 {
			i = len(rows)
			rows = append(rows, etcdSlowness{about: s.about, From: from, Member: s.Member})
		}
		rows[i].add(s)
		if s.Syncs+s.LateHeartbeats > 0 { // slow applies alone occur in healthy clusters
			rows[i].severity = index.Warning
		}
	}
	slices.SortFunc(rows, func(a, b etcdSlowness) int {
		return cmp.Or(cmp.Compare(a.From, b.From), strings.Compare(a.Member, b.Member))
	})
	return rows
}
