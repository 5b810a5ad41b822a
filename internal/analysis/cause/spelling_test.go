package cause_test

import (
	"strings"
	"testing"
)

// Of two fields that disagree and have not changed, the one that the rest of the namespace contradicts is the culprit.
func TestAgreement(t *testing.T) {
	mounted := func(at, file string) string {
		return `
		ConfigMap shop/orders: {data: {orders.ini: "a=1"}}
		App shop/web:
			spec: {volumes: [{name: orders, configMap: {name: orders}}]}
			container: {args: [` + file + `], volumeMounts: [{name: orders, mountPath: ` + at + `}]}
			crashing: "fatal: open ` + file + `: no such file or directory"`
	}
	const probed = `
		App shop/web:
			container: {ports: [{name: main, containerPort: 8080}], readinessProbe: {httpGet: {port: front}}}
			unready: 'Readiness probe errored: strconv.Atoi: parsing "front": invalid syntax'`
	tell(t, map[string]story{
		"a slip in the argument": {fault: mounted("/etc/orders", "/etc/ordres/orders.ini"), culprit: webContainer + "args[0]"},
		"a slip in the mount": {
			fault: mounted("/etc/ordres", "/etc/orders/orders.ini"), culprit: webContainer + "volumeMounts[name=orders].mountPath",
		},
		"a slip in the name of a variable": {
			given: `
				Secret shop/db: {data: {password: eA==}}
				App shop/db: {container: {env: [{name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}]}}`,
			fault: `
				App shop/web:
					container: {env: [{name: DB_PASWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}]}
					crashing: "fatal: authentication required"`,
			culprit: webContainer + "env[name=DB_PASWORD].name",
		},
		"a probe alone asks for a port": {fault: probed, culprit: webContainer + "readinessProbe.httpGet.port"},
		"a Service asks for it too": {
			fault: probed + `
		Service shop/web: {spec: {selector: {app: web}, ports: [{port: 80, targetPort: front}]}}`,
			culprit: webContainer + "ports",
		},
		"an empty ConfigMap": {
			fault:   strings.Replace(mounted("/etc/orders", "/etc/orders/orders.ini"), `{data: {orders.ini: "a=1"}}`, "{}", 1),
			culprit: "ConfigMap shop/orders data",
		},
		"a variable without a value": {
			fault: `
				App shop/web:
					container: {env: [{name: CACHE_ADDR}, {name: LISTEN_PORT, value: "8080"}]}
					crashing: "fatal: dial tcp [::1]:6379: connect: connection refused"`,
			culprit: webContainer + "env[name=CACHE_ADDR]",
		},
	})
}
