package scan

import (
	"cmp"
	"io"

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
			etcd.Endpoints = append(etcd.Endpoints, EtcdEndpoint{
				URL: item.Text("Endpoint"), Line: item.Line(),
				DBSize: item.Int("Status", "dbSize"), Quota: item.Int("Status", "dbSizeQuota"),
			})
		}
	case layout.EtcdAlarms:
		for _, item := range v.Each("alarms") {
			alarm := item.Text("alarm")
			etcd.Alarms = append(etcd.Alarms, Note{Line: item.Line(), Text: cmp.Or(etcdAlarms[alarm], alarm)})
		}
	case layout.EtcdMembers:
		for _, member := range v.Each("members") {
			if !member.Bool("isLearner") {
				etcd.Members++
			}
		}
	}
	r.out.Etcd = etcd
	return nil
}
