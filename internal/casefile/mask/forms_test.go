package mask_test

import (
	"encoding/json"
	"strings"
	"testing"

	"inquest/internal/casefile/mask"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func TestEscapesStayAroundWhatIsHidden(t *testing.T) {
	m, _ := learnt(t)
	masksAsMarked(t, m,
		"\x1b[31mpassword\x1b[0m=«x1» \x1b[36muser=\x1b[0mme, from «from-\x1b[1mthe-env»",
		`\u001b[36mtoken=\u001b[0m«abc» #033[1mpassword#033[0m=«x»`,
		"{&quot;password&quot;:&quot;«a&amp;b»&quot;,&quot;user&quot;:&quot;me&quot;}",
		`https://store.example/b?sv=1\u0026sig=«abcd»\u0026se=2`,
		"\x1b[31mtoken\x1b[0m: expired, password=&lt;nil&gt; a && b; c",
	)
}

func TestLoginsInAddresses(t *testing.T) {
	masksAsMarked(t, mask.New(),
		`parse "http://me:«50%zz»@gate": invalid URL escape "«%zz»"`,
		"ValueError: Port could not be cast to integer value as '«hunter»'",
		"via me:«hunter»@10.0.0.1 and me:«Hunter2»@gate.corp and httpProxy: me:«hunter»@gate",
		`parse "http://gate:808O": invalid port ":808O" after host; invalid port ":${PORT}" after host`,
		"oidc:bob2@corp.example mailto:Bob@corp.example serviceAccount:a-1@b.iam.gserviceaccount.com unit:getty@tty1.service",
	)
}

func TestFilesOfSettings(t *testing.T) {
	masksAsMarked(t, mask.New(),
		"db:5432:app:bob:«hunter»\n*:*:*:bob:«a\\:b»\n",
		"chpasswd:\n  expire: false\n  list: |\n    root:«hunter»\n    me:«x1»\nruncmd: []",
		`"chpasswd:\n  list:\n  - root:«hunter»\n"`,
		"chpasswd <<EOF\nroot:«hunter»\nEOF",
		"<match>\n  hec_token   «hunter»\n  password «hunter»\n  hec_port 8088\n</match>",
		"port 6379\nrequirepass «hunter»\n",
		"machine git.example login me password «hunter»",
		"1 SHA1 HEX:«1dc764e0»",
		"community: «private»",
		"community: 65535:65282, catalog community-operators: unhealthy, the community edition",
		"vault login failed; vault login -method=oidc role=dev2; using token authentication with token builder-token-x7k2p",
		"password required", "token expired", "access_token is empty", "dial tcp 10.0.0.1:6443:connect: refused", "fd00:1234:ab:cd:ef",
	)
}

func TestKeysAndTheirNames(t *testing.T) {
	const line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7x1b2Zq7xKd93"
	masksAsMarked(t, mask.New(),
		"references non-existent secret key: db-password2; missing secret key: pin1; key: DB_Password2",
		"bad secret key: «pin12345»",
		"must start with -----BEGIN PRIVATE KEY----- but /etc/tls/tls.key holds a certificate",
		"expected -----BEGIN PRIVATE KEY----- and then -----END PRIVATE KEY-----",
		"want -----BEGIN PRIVATE KEY-----\ngot a certificate",
		"bad «-----BEGIN PRIVATE KEY-----\n"+line+"\nAb1»… in tls.key",
		"bad «-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n"+line+"» in tls.key",
		`["-----BEGIN PRIVATE KEY-----", "«`+line+`»"] is cut`,
		"I0209 a.go:1] «"+line+"»",
		"map[password:[«104 117 110 116»]] &Secret{Data:map[string][]byte{a: [«104 117 110 116»],},}",
	)
}

const copiedObjects = `
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: files
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: >
      {"spec":{"config":{"storage":{"files":[{"path":"/etc/a","mode":384,"contents":{"source":"data:,applied"}},
      {"path":"/etc/b","mode":420,"contents":{"source":"data:,readable"}}]}}}}
spec: {config: {storage: {files: [{path: /etc/a, mode: 384, contents: {source: "data:,unl0ck-the-disk"}}]}}}
---
apiVersion: oauth.openshift.io/v1
kind: OAuthClient
metadata:
  name: client
  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"secret":"applied","grantMethod":"readable"}'}
---
apiVersion: template.openshift.io/v1
kind: Template
metadata: {name: t, namespace: a}
objects: [{kind: Secret, stringData: {a: applied}}, {kind: ConfigMap, data: {a: readable}}]
---
apiVersion: v1
kind: Pod
metadata: {name: p, namespace: a}
spec: {containers: [{name: c, env: [{name: https_proxy, value: "me:thr0ugh-it@gate"}]}]}
`

func TestCopiesOfCredentials(t *testing.T) {
	raw := Index(t, demo.Files{"all.yaml": []byte(copiedObjects)})
	m := mask.New(raw)
	for _, kind := range []string{"MachineConfig", "OAuthClient", "Template"} {
		ix := raw.Masked(m)
		v, err := ix.OfKind(ix.Kind(kind))[0].Decode()
		Must(t, err)
		encoded, err := json.Marshal(v.Interface())
		Must(t, err)
		text := strings.ReplaceAll(string(encoded), "last-applied", "")
		Equal(t, text+" has the credential, and the rest", []bool{strings.Contains(text, "applied"), strings.Contains(text, "readable")}, []bool{false, true})
	}
	masksAsMarked(t, m,
		"got «unl0ck-the-disk» and «thr0ugh-it»",
		"content mismatch for file \"/etc/a\" (-want +got):\n«- old\n+ new»",
		"content mismatch for file \"/etc/b\" (-want +got):\n- old\n+ new",
		`unexpected on-disk state: content mismatch for file "/etc/a"`,
		`{"contents":{"source":"data:,readable"},"mode":420,"path":"/etc/b"}`,
	)
}
