package scan

import (
	"cmp"
	"io"
	"strconv"

	"inquest/index/internal/layout"
	"inquest/index/internal/yamlscan"
)

// etcdAlarms names the alarms that etcdctl gives by number.
var etcdAlarms = map[string]string{"1": "NOSPACE", "2": "CORRUPT"}

// readEtcd reads what etcdctl printed with -w json.
func readEtcd(r *fileReader) error {
	text, err := io.ReadAll(io.LimitReader(r.source.Open(), yamlscan.MaxSize))
	if err != nil {
		return err
	}
	v, parseErr := yamlscan.Parse(string(text), 1, nil)
	if parseErr != nil {
		// Where etcd is down, etcdctl prints an error in place of JSON. That is no damage.
		if yamlscan.LooksLikeJSON(string(text)) {
			r.damage(parseErr.Line, parseErr.Reason)
		}
		return nil
	}
	etcd := new(Etcd)
	switch r.out.Place.Content {
	case layout.EtcdHealth:
		for _, item := range v.Each() {
			etcd.Endpoints = append(etcd.Endpoints, EtcdEndpoint{
				URL: item.Text("endpoint"), Line: item.Line(), Unhealthy: !item.Bool("health"), Error: item.Text("error"),
			})
		}
	case layout.EtcdStatus:
		for _, item := range v.Each() {
			status := item.Get("Status")
			etcd.Endpoints = append(etcd.Endpoints, EtcdEndpoint{
				URL: item.Text("Endpoint"), Line: item.Line(),
				Member: memberID(status.Get("header", "member_id")), Leader: memberID(status.Get("leader")),
				Version: status.Text("version"), Term: status.Int("raftTerm"), Errors: texts(status.Each("errors")),
				DBSize: status.Int("dbSize"), DBSizeInUse: status.Int("dbSizeInUse"), Quota: status.Int("dbSizeQuota"),
			})
		}
	case layout.EtcdAlarms:
		for _, item := range v.Each("alarms") {
			alarm := item.Text("alarm")
			etcd.Alarms = append(etcd.Alarms, EtcdAlarm{
				Note:   Note{Line: item.Line(), Text: cmp.Or(etcdAlarms[alarm], alarm)},
				Member: memberID(item.Get("memberID")),
			})
		}
	case layout.EtcdMembers:
		for _, member := range v.Each("members") {
			etcd.Members = append(etcd.Members, EtcdMember{
				ID: memberID(member.Get("ID")), Name: member.Text("name"), URLs: texts(member.Each("clientURLs")),
				Learner: member.Bool("isLearner"), Line: member.Line(),
			})
		}
	}
	r.out.Etcd = etcd
	return nil
}

func memberID(v *yamlscan.Node) uint64 {
	id, _ := strconv.ParseUint(v.Text(), 10, 64)
	return id
}

func texts(values []*yamlscan.Node) (all []string) {
	for _, v := range values {
		all = append(all, v.Text())
	}
	return all
}
