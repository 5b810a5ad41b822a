package cause_test

import (
	"fmt"
	"testing"
)

func TestProbes(t *testing.T) {
	probe := func(get, answer, field, want string) story {
		message := `'Readiness probe failed: ` + answer + `'`
		return story{
			given: `
				App shop/web:
					container: {ports: [{name: http, containerPort: 8080}], readinessProbe: {httpGet: ` + get + `}}`,
			fault: `App shop/web: {unready: ` + message + `}`, lookAlike: `App shop/web: {since: 20s ago, unready: "Readiness probe failed: EOF"}`,
			culprit: webContainer + "readinessProbe." + field, want: want,
		}
	}
	const refused = `dial tcp 10.128.0.9:8080: connect: connection refused`
	loopback := probe("{port: http}", refused, "", "")
	// The address is not in the archive, and the probe is right.
	loopback.culprit, loopback.or, loopback.says = "", words(webContainer+"args"), words("127.0.0.1")
	loopback.given += "\n\t\t\t\t\tlog: Listening on 127.0.0.1:8080"
	tell(t, map[string]story{
		"port":     probe("{port: 80}", `dial tcp 10.128.0.9:80: connect: connection refused`, "httpGet.port", "8080"),
		"protocol": probe("{port: http, scheme: HTTPS}", "http: server gave HTTP response to HTTPS client", "httpGet.scheme", "HTTP"),
		"path":     probe("{port: http, path: /helth}", "HTTP probe failed with statuscode: 404", "httpGet.path", ""),
		"timeout":  probe("{port: http}", "context deadline exceeded", "timeoutSeconds", ""),
		"loopback": loopback,
		"a slow start": {
			given: `
				App shop/web:
					container: {ports: [{containerPort: 8080}], livenessProbe: {tcpSocket: {port: 8080}, initialDelaySeconds: 5}}
					warning: [Unhealthy, "Liveness probe failed: ` + refused + `"]`,
			fault:   `App shop/web: {crashing: "Loading 12 of 900 tables", exit: [137, Error]}`,
			culprit: webContainer + "livenessProbe.initialDelaySeconds", or: words(webContainer+"livenessProbe", webContainer+"startupProbe"),
		},
	})
}

func TestContainersThatDie(t *testing.T) {
	const limited = `
		App shop/web:
			container: {resources: {limits: {memory: 256Mi}}, env: [{name: JAVA_OPTS, value: -Xmx1g}]}`
	lastWords := func(log, decides string) story {
		return story{
			given: `App shop/web: {log: "` + log + `"}`, fault: `App shop/web: {crashing: "` + log + `"}`, error: decides,
		}
	}
	tell(t, map[string]story{
		"at its memory limit": {
			given: limited, fault: `App shop/web: {crashing: "", exit: [137, OOMKilled]}`,
			culprit: webContainer + "resources.limits.memory", or: words(webContainer + "env[name=JAVA_OPTS].value"),
		},
		"while it is created": {
			given:     `App shop/web: {container: {resources: {limits: {memory: 512m}}}}`,
			lookAlike: `App shop/web: {container: {resources: {limits: {memory: 512Mi}}}}`,
			fault: `
				App shop/web:
					waiting: [ContainerCreating]
					warning: [FailedCreatePodSandBox, "container create failed: read init-p: connection reset by peer"]`,
			culprit: webContainer + "resources.limits.memory", want: "512Mi",
		},
		"an error at level info": lastWords(
			`I0209 06:30:00.000000 1 main.go:9] cannot read /etc/web/a.conf: line 3 is invalid\nShutting down`, "line 3 is invalid"),
		"a Python trace": lastWords(
			`Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\nKeyError: 'DB_HOST'`, "DB_HOST"),
		"a Java trace": lastWords(`java.lang.IllegalStateException: startup\n    at a.B.c(B.java:1)\n`+
			`Caused by: java.io.FileNotFoundException: /keys/store.jks\n    at a.B.d(B.java:2)`, "/keys/store.jks"),
		"a JSON line": lastWords(`{\"level\":\"error\",\"msg\":\"cannot start\",\"error\":\"the licence key has run out\"}`,
			"licence key has run out"),
		"a key that is not there": {
			given: `
				Secret shop/db: {data: {passwd: eA==}}
				App shop/web: {container: {env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}]}}`,
			lookAlike: `Secret shop/db: {data: {password: eA==}}`,
			or:        words(webContainer + "env[name=PASSWORD].valueFrom.secretKeyRef.key"),
			culprit:   "Secret shop/db data.password", says: words("passwd"),
			fault: `App shop/web: {waiting: [CreateContainerConfigError, "couldn't find key password in Secret shop/db"]}`,
		},
	})
}

// pullSettings are what every cluster has to govern its pulls.
const pullSettings = `
Image.config.openshift.io cluster: {spec: {}}
Secret openshift-config/pull-secret: {type: kubernetes.io/dockerconfigjson, data: {.dockerconfigjson: e30=}}
`

func TestPulls(t *testing.T) {
	pull := func(image, answer, culprit string) story {
		return story{
			given: pullSettings + `App shop/web: {container: {image: "` + image + `"}}`,
			fault: `
				App shop/web:
					waiting: [ImagePullBackOff, 'Back-off pulling image "` + image + `"']
					warning: [Failed, 'Failed to pull image "` + image + `": rpc error: code = Unknown desc = ` + answer + `']`,
			culprit: culprit,
		}
	}
	const image, ping = "reg.example/shop/web:1", `pinging container registry reg.example: Get "https://reg.example/v2/": `
	const named, pullSecret = webContainer + "image", "Secret openshift-config/pull-secret data..dockerconfigjson"
	tag := pull("redis:alpinee", "reading manifest alpinee in docker.io/library/redis: manifest unknown", named)
	mirror := pull("reg.example/shop/web@sha256:ab", "(Mirrors also failed: [near.example/shop/web@sha256:ab: reading manifest: "+
		"unauthorized: authentication required]): "+ping+"dial tcp: lookup reg.example: no such host", pullSecret)
	mirror.given += `
ImageDigestMirrorSet near: {spec: {imageDigestMirrors: [{source: reg.example/shop, mirrors: [near.example/shop]}]}}`
	mirror.error = "unauthorized"
	searching := func(registries string, s story) story {
		s.given += "\nImage.config.openshift.io cluster: {spec: {registrySources: {containerRuntimeSearchRegistries: [" + registries + "]}}}"
		return s
	}
	const unknown = "reading manifest 7 in reg.example/redis: name unknown"
	tell(t, map[string]story{
		"a list to search that lacks Docker Hub": searching(
			"reg.example",
			pull("redis:7", unknown, "Image cluster spec.registrySources.containerRuntimeSearchRegistries"),
		),
		"a list that has it":       searching("reg.example, docker.io", pull("redis:7", unknown, named)),
		"a list that is not asked": searching("reg.example", pull("reg.example/redis:7", unknown, named)),
		"name":                     pull("Shop/Web::1", "invalid reference format", named),
		"tag":                      tag,
		"credentials":              pull(image, "reading manifest 1: unauthorized: authentication required", pullSecret),
		"lookup":                   pull(image, ping+"dial tcp: lookup reg.example on 192.0.2.2:53: no such host", named),
		"trust":                    pull(image, ping+"x509: certificate signed by unknown authority", "Image cluster spec.additionalTrustedCA"),
		"signature":                pull(image, "Source image rejected: A signature was required, but no signature exists", named),
		"mirror":                   mirror,
		"a name that holds a status": pull("reg.example/denied-401/web:1",
			"reading manifest 1 in reg.example/denied-401/web: manifest unknown", named),
	})
}

func TestSettingsOfAProgram(t *testing.T) {
	const server = `App shop/web: {container: {args: [--requirepass, $(PASSWORD)], env: [%s]}}`
	unset := func(env string) story {
		return story{given: fmt.Sprintf(server, env), fault: `App shop/web: {crashing: "fatal: cannot start"}`, culprit: webContainer + "env[name=PASSWORD]"}
	}
	set := unset("{name: PASSWORD, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}")
	set.culprit = ""
	tell(t, map[string]story{
		"a variable that is not there": unset("{name: PASS, value: a}"),
		"a variable without a value":   unset("{name: PASSWORD}"),
		"a variable that is set":       set,
		"the folder of a file": {
			given:   `App shop/web: {container: {args: [--spool=/spool/mail, --cache=/var/cache]}}`,
			fault:   `App shop/web: {crashing: "fatal: open /spool/mail/last: no such file or directory"}`,
			culprit: webContainer + "args[0]",
		},
		"a file without its folder": {
			given:   `App shop/web: {container: {env: [{name: A, value: /config/shop.toml}, {name: B, value: /config/log.toml}]}}`,
			fault:   `App shop/web: {crashing: "fatal: open shop.toml: no such file or directory"}`,
			culprit: webContainer + "env[name=A].value",
		},
		"a zero": {
			given:   `App shop/web: {container: {env: [{name: CONNECT_TIMEOUT, value: 5s}, {name: READ_TIMEOUT, value: 0s}]}}`,
			fault:   `App shop/web: {crashing: "fatal: timed out"}`,
			culprit: webContainer + "env[name=READ_TIMEOUT].value",
		},
	})
}
