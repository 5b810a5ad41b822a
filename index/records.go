package index

import (
	"bufio"
	"cmp"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"inquest/index/internal/yamlscan"
)

// Etcd is what etcdctl reported during the gather.
type Etcd struct {
	Endpoints []EtcdEndpoint
	Alarms    []Note
}

// An EtcdEndpoint is one member's address, health and size.
type EtcdEndpoint struct {
	URL       string
	Unhealthy *Note // the health check's error, if it failed
	DBSize    int
	Origin    Origin // of the size
}

var etcdFiles = map[string]func(*Etcd, *Value, Origin){
	"endpoint_health.json": func(e *Etcd, v *Value, at Origin) {
		for _, item := range v.Each() {
			if endpoint := e.endpoint(item.Text("endpoint")); !item.Bool("health") {
				endpoint.Unhealthy = &Note{item.Text("error"), at.At(item)}
			}
		}
	},
	"endpoint_status.json": func(e *Etcd, v *Value, at Origin) {
		for _, item := range v.Each() {
			endpoint := e.endpoint(item.Text("Endpoint"))
			endpoint.DBSize, endpoint.Origin = item.Int("Status", "dbSize"), at.At(item)
		}
	},
	"alarm_list.json": func(e *Etcd, v *Value, at Origin) {
		for _, item := range v.Each("alarms") {
			alarm := item.Text("alarm")
			e.Alarms = append(e.Alarms, Note{cmp.Or(map[string]string{"1": "NOSPACE", "2": "CORRUPT"}[alarm], alarm), at.At(item)})
		}
	},
}

func (e *Etcd) endpoint(url string) *EtcdEndpoint {
	i := slices.IndexFunc(e.Endpoints, func(known EtcdEndpoint) bool { return known.URL == url })
	if i < 0 {
		i, e.Endpoints = len(e.Endpoints), append(e.Endpoints, EtcdEndpoint{URL: url})
	}
	return &e.Endpoints[i]
}

// readRecords reads the files that are known by name, as nothing in them says what they are.
func (l *loader) readRecords() {
	slices.SortFunc(l.records, func(a, b source) int { return a.at(0).compare(b.at(0)) })
	etcd := make([]Etcd, len(l.Archives))
	for _, f := range l.records {
		var err error
		switch base := stem(strings.ToLower(path.Base(f.Path))); base {
		case "timestamp":
			err = eachLine(f, l.Archives[f.archive].addTimestamp)
		case "must-gather", "gather":
			err = eachLine(f, l.Archives[f.archive].addGatherError)
		default:
			err = l.readEtcd(f, &etcd[f.archive], etcdFiles[base+".json"])
		}
		if err != nil {
			l.pool[0].damage(f.at(0), err.Error())
		}
	}
	newest := Time(-1)
	for i, a := range l.Archives {
		// Loose files have no date, and are sent after the gather.
		if at := cmp.Or(a.GatherEnd, math.MaxInt64); at > newest && len(etcd[i].Endpoints)+len(etcd[i].Alarms) > 0 {
			l.Etcd, newest = etcd[i], at
		}
	}
}

func (l *loader) readEtcd(f source, into *Etcd, read func(*Etcd, *Value, Origin)) error {
	text, err := io.ReadAll(io.LimitReader(f.Open(), yamlscan.MaxSize))
	if err != nil {
		return err
	}
	// Where etcd is down, etcdctl prints an error in place of JSON. That is no damage.
	if v, err := yamlscan.Parse(string(text), 1, nil); err == nil {
		read(into, v, f.at(1))
	} else if yamlscan.LooksLikeJSON(string(text)) {
		l.pool[0].damage(f.at(err.Line), err.Reason)
	}
	return nil
}

func eachLine(f source, visit func(Note)) error {
	lines := bufio.NewScanner(f.Open())
	lines.Buffer(nil, yamlscan.MaxSize)
	for number := 1; lines.Scan(); number++ {
		visit(Note{lines.Text(), f.at(number)})
	}
	return lines.Err()
}

func (a *Archive) addTimestamp(line Note) {
	if t := ParseTime(strings.TrimSpace(line.Text)); t != 0 {
		a.GatherStart, a.GatherEnd = min(cmp.Or(a.GatherStart, t), t), max(a.GatherEnd, t)
	}
}

func (a *Archive) addGatherError(line Note) {
	const most = 100
	if strings.Contains(line.Text, "clusteroperator/") { // the collector repeats what operators report
		return
	}
	for _, sign := range []string{
		"gather did not start", "gather never finished", "gather output not downloaded",
		"unable to download output", "Falling back to `oc adm inspect", "no space left on device", "Disk usage exceeds",
	} {
		if len(a.GatherErrors) < most && strings.Contains(line.Text, sign) {
			a.GatherErrors = append(a.GatherErrors, line)
			return
		}
	}
}
