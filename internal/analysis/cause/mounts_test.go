package cause_test

import "testing"

func TestMounts(t *testing.T) {
	const given = `
		ConfigMap shop/settings: {data: {app.ini: ""}}
		PersistentVolumeClaim shop/data: {status: {phase: Bound}}
		App shop/web:
			spec: {volumes: [{name: a, configMap: {name: settings}}, {name: b, persistentVolumeClaim: {claimName: data}}]}`
	crash := func(mount, log string) string {
		return `App shop/web: {container: {volumeMounts: [` + mount + `]}, crashing: "` + log + `"}`
	}
	const absent, occupied = "fatal: open /opt/web/main.py: no such file or directory", "error: directory /db exists but is not empty"
	tell(t, map[string]story{
		"over the image's files": {
			given: given, fault: crash("{name: a, mountPath: /opt/web/}", absent),
			culprit: webContainer + "volumeMounts[name=a].mountPath", or: words(webContainer + "volumeMounts[name=a]"),
		},
		"beside them": {given: given, fault: crash("{name: a, mountPath: /srv/data}", absent)},
		"with the file": {
			given: given, culprit: "ConfigMap shop/settings data.app.ini",
			fault: crash("{name: a, mountPath: /opt/web}", "fatal: /opt/web/app.ini: section not found"),
		},
		"a volume's root": {
			given:   given,
			fault:   crash("{name: b, mountPath: /db}", occupied),
			says:    words("lost+found"),
			culprit: webContainer + "volumeMounts[name=b]",
			or:      words(webContainer+"volumeMounts[name=b].subPath", webContainer+"volumeMounts[name=b].mountPath"),
		},
		"a folder of it": {
			given: given, fault: crash("{name: b, mountPath: /db, subPath: db}", occupied),
			culprit: "PersistentVolumeClaim shop/data", or: words("", webContainer+"volumeMounts[name=b]", webContainer+"volumeMounts[name=b].mountPath"),
		},
		"no token": {
			given: `
				ServiceAccount shop/default: {automountServiceAccountToken: false}
				App shop/web: {}`,
			fault:   `App shop/web: {crashing: "error: open /run/secrets/kubernetes.io/serviceaccount/namespace: no such file"}`,
			culprit: "ServiceAccount shop/default automountServiceAccountToken",
		},
		"shared memory": {
			given: given, fault: crash("{name: b, mountPath: /db}", "error: write /dev/shm/cache: no space left on device"),
			culprit: webPod + "volumes", says: words("64 MiB"),
		},
	})
}
