package mask_test

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"

	"inquest/internal/mask"
	"inquest/internal/synth"
	. "inquest/internal/testkit"
)

const credentialObjects = `
apiVersion: v1
kind: Secret
metadata: {name: Dumped, namespace: a}
data: {plain: aGFuZC9kdW1wZWQrdmFsdWU=, redacted: MTIgYnl0ZXMgbG9uZw==, name: c2VydmluZy1jZXJ0}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: serving-cert, namespace: a}}
---
apiVersion: v1
kind: Pod
metadata: {name: p, namespace: a}
spec: {containers: [{name: c, env: [{name: HTTP_SECRET, value: from-the-env}, {name: SECRET_NAME, value: just-a-name}]}]}
---
apiVersion: config.openshift.io/v1
kind: Proxy
metadata: {name: cluster}
spec: {httpProxy: "http://me:proxy-pass@proxy.example:3128"}
`

func TestMasking(t *testing.T) {
	m := mask.New(Index(t, synth.Files{"all.yaml": []byte(credentialObjects)}))
	pull := `{"auths":{"registry.example":{"auth":"` + synth.PullSecret + `"}}}`
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	for text, want := range map[string]string{
		"by value: hand/dumped+value, from-the-env, proxy-pass":                            "by value: #, #, #",
		`"httpSecret":string("x1"), password=ab,c1 "password": "a\"b" map[passphrase:[c]]`: `"httpSecret":string("#"), password=# "password": "#" map[passphrase:[#]]`,
		`{Name:"DB_PASSWORD", Value:"x"} --token t1 ?a=b&sig=x%2B`:                         `{Name:"DB_PASSWORD", Value:"#"} --token # ?a=b&sig=#`,
		"proxy=me:pw@proxy:3128 http://me:a/b@proxy auth: dXNlcjpwYXNzd29yZA==":            "proxy=me:#@proxy:3128 http://me:#@proxy auth: #",
		"q=" + url.QueryEscape("hand/dumped+value"):                                        "q=#",
		"in base64 " + encode("x: from-the-env, and more"):                                 "in base64 #",
		"oc login -u me -p hunter2 api:6443; curl -sk -u me:hunter2 host":                  "oc login -u me -p # api:6443; curl -sk -u me:# host",
		`<bindPassword>a b</bindPassword> "Cookie":["session=abc; id=d"]`:                  `<bindPassword>#</bindPassword> "Cookie":["session=#"]`,
		"pull " + pull: `pull {"auths":{"registry.example":{"auth":"#"}}}`,
		"source: data:," + url.PathEscape(pull) + " end":                           "source: # end",
		"data:text/plain;charset=utf-8;base64," + encode(pull):                     "#",
		"blob " + encode(pull):                                                     "blob #",
		"via https://user:p@ss@host.example/a":                                     "via https://user:#@host.example/a",
		"Authorization: Bearer abc123def, sha256~AbCdEfGhIjKlMnOpQr":               "Authorization: Bearer #, sha256~#",
		"jwt eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJ4In0.c2ln":                            "jwt #",
		`--password=hunter2 {"client_secret": "s3 cr3t"} token=t0k`:                `--password=# {"client_secret": "#"} token=#`,
		`spec.httpSecret=\"abc\"`:                                                  `spec.httpSecret=\"#\"`,
		"a\n-----BEGIN RSA PRIVATE KEY-----\nAA\n-----END RSA PRIVATE KEY-----\nb": "a\n#\nb",
		`cut "-----BEGIN PRIVATE KEY-----\nAAAA`:                                   `cut "#`,
	} {
		Equal(t, text, m.Mask(text), strings.ReplaceAll(want, "#", mask.Redacted))
	}
	for _, text := range []string{
		`secrets "serving-cert" not found`, "secrets: etcd-all-certs-3, secret: Dumped", `secret="openshift-etcd/etcd-client"`, "just-a-name, 12 bytes long",
		"invalid bearer token, token: expired", "registry.example/a@sha256:" + strings.Repeat("ab12", 16), "rendered-master-0d06a491e6bf03c9d186eb0fd4d170ab",
		"fetch token: 401 Unauthorized", "open /etc/passwd: no such file", "read password: permission denied", "docker://registry.example:5000/a@sha256:ab12",
		"RequiredInstallerResourcesMissing", "unable to read token: open /var/run/token: no such file", "data:,plain%20text", "100% done",
		"mkdir -p /etc/a; oc login --help", "cookie: not present", "<secretName>tls</secretName>",
	} {
		Equal(t, "readable text", m.Mask(text), text)
	}
}
