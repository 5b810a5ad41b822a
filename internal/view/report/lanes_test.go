package report_test

import (
	"slices"
	"testing"
	"time"

	"inquest/index"
	. "inquest/internal/testing/testkit"
	"inquest/internal/view/report"
)

func TestTicksAreRoundInTheirZone(t *testing.T) {
	india := time.FixedZone("IST", 5*3600+1800)
	for _, c := range []struct {
		from, to string
		zone     *time.Location
		want     []string
	}{
		{from: "2021-08-03T09:14:02Z", to: "2021-08-03T10:14:13Z", zone: time.UTC, want: []string{"09:15", "09:30", "09:45", "10:00"}},
		{from: "2021-08-03T21:50:00Z", to: "2021-08-04T01:10:00Z", zone: time.UTC, want: []string{"22:00", "23:00", "Aug 04", "01:00"}},
		{from: "2021-08-03T09:00:00Z", to: "2021-08-03T12:00:00Z", zone: india, want: []string{"15:00", "16:00", "17:00"}},
		{from: "2021-08-03T09:00:01Z", to: "2021-08-03T09:00:12Z", zone: time.UTC, want: []string{"09:00:05", "09:00:10"}},
	} {
		var labels []string
		for _, tick := range report.Ticks(index.ParseTime(c.from), index.ParseTime(c.to), 5, c.zone) {
			labels = append(labels, tick.Label)
		}
		Equal(t, "ticks from "+c.from, labels, c.want)
	}
}

func TestLanesOrderByWhenTheySettled(t *testing.T) {
	var names []string
	for _, lane := range report.BySettling(report.Lanes(Dump(t, "4.16-drain-blocked"))) {
		names = append(names, lane.Name)
	}
	// etcd was the first to stop progressing, but was degraded until 15:40. The worker pool has not settled.
	want := []string{"co/kube-apiserver", "co/kube-scheduler", "co/etcd", "mcp/master", "mcp/worker"}
	Equal(t, "order", slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(want, name) }), want)
}
