package cause_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestLoad(t *testing.T) {
	const busy = `
		APIRequestCount secrets.v1:
			status: {currentHour: {byNode: [{byUser: [{username: syncer, requestCount: 900000}, {username: b, requestCount: 900}]}]}}`
	etcdLogs := func(message string) string {
		line := fmt.Sprintf(`{"level":"warn","msg":%q,"took":"3s"}`, message)
		return fmt.Sprintf("Pod openshift-etcd/etcd-master-0: {since: 12m ago, log: %q}", strings.Repeat(line+"\n", 40)+line)
	}
	tell(t, map[string]story{
		"a flood on fast disks": {
			given: busy, fault: etcdLogs("apply request took too long"),
			says: words("syncer floods", "secrets.v1"), omits: words("faster"),
		},
		"slow disks without a flood": {
			fault: etcdLogs("slow fdatasync"), lookAlike: busy,
			culprit: "Node master-0", omits: words("floods"),
		},
	})
}
