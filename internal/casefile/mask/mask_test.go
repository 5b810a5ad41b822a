package mask_test

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"

	"inquest/index"
	"inquest/internal/casefile/mask"
	"inquest/internal/demo"
	"inquest/internal/kube/ignition"
	. "inquest/internal/testing/testkit"
)

const credentialObjects = `
apiVersion: v1
kind: Secret
metadata:
  name: dumped
  namespace: a
  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"stringData":{"old":"applied-0nce"}}'}
data: {plain: aGFuZC9kdW1wZWQrdmFsdWU=, redacted: MTIgYnl0ZXMgbG9uZw==, name: c2VydmluZy1jZXJ0, pin: YWIxMmNk}
stringData: {alertmanager.yaml: "global:\n  smtp_auth_password: in-a-d0cument\n  smtp_from: alerts\n"}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: serving-cert-2, namespace: a}}
---
apiVersion: v1
kind: Pod
metadata: {name: p, namespace: a}
spec:
  containers:
  - name: c
    image: registry.redhat.io/db
    args: [--password, n3xt, --port, "80"]
    env:
    - {name: HTTP_SECRET, value: from-the-env}
    - {name: SECRET_NAME, value: just-a-name}
    - {name: DB_PASSWORD, value: redhat}
  volumes: [{name: v, secret: {secretName: gone}}]
  tolerations: [{key: node-role.kubernetes.io/master}]
---
apiVersion: config.openshift.io/v1
kind: Proxy
metadata: {name: cluster}
spec: {httpProxy: "http://me:proxy-pass@proxy.example:3128"}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata: {name: files}
spec:
  config:
    storage:
      files:
      - {path: /etc/a, mode: 384, contents: {source: "data:,one"}}
      - {path: /etc/b, mode: 416, contents: {source: "data:,two"}}
      - {path: /etc/c, mode: 256, contents: {source: "data:,one"}}
      - {path: /etc/d, mode: 420, contents: {source: "data:,uri%20ldap%0Abindpw%3Dx1%0A"}}
`

func learnt(t testing.TB) (*mask.Masker, *index.Index) {
	ix := Index(t, demo.Files{"all.yaml": []byte(credentialObjects)})
	return mask.New(ix), ix
}

func encode(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func TestMask(t *testing.T) {
	m, _ := learnt(t)
	pull := `{"auths":{"registry.example":{"auth":"` + demo.PullSecret + `"}}}`
	masksAsMarked(t, m,
		// By value.
		"«hand/dumped+value», «from-the-env», «proxy-pass», «applied-0nce», «in-a-d0cument» and «ab12cd»",
		"q=«"+url.QueryEscape("hand/dumped+value")+"»",
		"in base64 «"+encode("x: from-the-env, and more")+"»",
		"cut off at «hand/dump»…",
		"registry.redhat.io/db, serving-cert-2, just-a-name, 12 bytes long, sha256:00ab12cd00, alerts",
		"user=me password=«redhat»",

		// By name.
		`password=«ab,c1» "password": "«a\"b»" --password=«x» {"client_secret": "«s3 cr3t»"} token=«t0k»`,
		`spec.httpSecret=\"«abc»\" "{\"token\":\"«a\\\"b»\",\"id\":1}"`,
		"password=«a;b}c'd» and Pwd=«x&y»;Uid=sa and ?token=«abc»&limit=5",
		"user: me, password: «secret»",
		"  args:\n  - --password\n  - «Qz7Kv12»\n  - \"--token\"\n  - '«a b»'\n  - --verbose\n",
		"\"args\": [\n    \"--password\",\n    \"«x1»\"\n]",
		"token=«"+strings.Repeat("long-", 200)+"» refused",
		"login with password: «redhat» failed",
		`auth_pass «k33p4live» and ('password', '«k33p4live»') and WITH PASSWORD '«x»'`,
		`Post "https://«gh1234567890abc»@git.example/a"`,
		"password: «correct horse»\nuser: me",
		"a:\n  token: |-\n    «one\n\n    two»\n  b: c",
		"- name: DB_PASSWORD\n  value: «x»\n- name: PORT\n  value: 80",
		"next=%2Flogin%3Fpassword%3D«abc»%26to%3Db",
		`patch {"data":{"a":"«YQ==»","b.yaml":"«Yg==»"},"kind":"Secret"}`,

		// By shape.
		"proxy=me:«pw»@proxy:3128 http://me:«a/b»@proxy https://user:«p@ss»@host.example/a auth: «dXNlcjpwYXNzd29yZA==»",
		"source: «data:,"+url.PathEscape(pull)+"» end «data:text/plain;base64,"+encode(pull)+"»",
		"jwt «eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJ4In0.c2ln», «AKIAABCDEFGHIJKLMNOP», {SSHA}«abcdefgh1234»",
		"a\n«-----BEGIN RSA PRIVATE KEY-----\nAA\n-----END RSA PRIVATE KEY-----»\nb",
		`cut "«-----BEGIN PRIVATE KEY-----\nAAAA»`,

		// Errors, names and paths.
		"invalid bearer token, token: expired",
		"fetch token: 401 Unauthorized",
		"read password: permission denied",
		"failed to refresh token: upstream closed the connection",
		"cannot check password: backend took too long",
		`get credentials: secrets "cloud" not found`,
		"unable to read token: open /var/run/token: no such file",
		"open /etc/passwd: no such file",
		"get password: vault sealed; credentials: InvalidClientTokenId; get token: AADSTS700016 no such application",
		"invalid bearer token: [invalid bearer token, lookup failed]; unexpected token: '}'; --- PASS: TestLogin",
		"AutomountServiceAccountToken:*false, Secret:&SecretVolumeSource{SecretName:a,} {Name:DB_PASSWORD Value: ValueFrom:&EnvVarSource{}}",
		"couldn't find key password in Secret a/b; references non-existent secret key: password",
		`secrets: etcd-client-0,kubelet-client-0, secret: dumped, secret="openshift-etcd/etcd-client"`,
		"ObserveRouterSecret: namedCertificates changed",
		"--key=/etc/tls/tls.key --token-file=/run/token --key=KEY --password=$(DB_PASSWORD); --token is required",
		`key="openshift-etcd/etcd" key: node-role ImagePullSecrets:[]LocalObjectReference{} PWD=/root`,
		"registry.example/a@sha256:"+strings.Repeat("ab12", 16)+" docker://registry.example:5000/a@sha256:ab12",
		"https://api.example:6443/apis/user.openshift.io/v1/users/me@corp.example",
		"Authorization: RequestDenied; cookie: not present; <secretName>tls</secretName>; mkdir -p /a; 100% done",
	)
}

// masksAsMarked checks that in each case what stands between « and » is hidden, and all else is kept.
func masksAsMarked(t *testing.T, m *mask.Masker, cases ...string) {
	t.Helper()
	for _, marked := range cases {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		want := marked
		for strings.Contains(want, "«") {
			want = want[:strings.Index(want, "«")] + mask.Redacted + want[strings.Index(want, "»")+len("»"):]
		}
		Equal(t, "masked", m.Mask(text), want)
		Equal(t, "masked again", m.Mask(want), want)
	}
}

// hidesAnyValue tries a form with values of every style, as it is and quoted within another message.
func hidesAnyValue(t *testing.T, form, hole string) {
	t.Helper()
	m := mask.New()
	for _, value := range []string{"CANARY0andmore97531", "hunter2hunter2hunter2", "Zq8xW3nB5vK1mT7r", "s3cr3t-value-of-mine"} {
		message := strings.ReplaceAll(form, hole, value)
		for _, text := range []string{message, "sync failed: " + message + ", retrying", "err=" + strconv.Quote(message)} {
			masked := m.Mask(text)
			if strings.Contains(masked, value[:5]) || strings.Contains(masked, value[len(value)-5:]) {
				t.Errorf("%s is left in: %s", value, masked)
			}
			Equal(t, "masked again", m.Mask(masked), masked)
		}
	}
}

func TestEachForm(t *testing.T) {
	for _, form := range CredentialForms {
		hidesAnyValue(t, form, "§")
	}
}

func TestCases(t *testing.T) {
	table, err := os.ReadFile(CasePath(t, "masking.tsv"))
	Must(t, err)
	for line := range strings.Lines(string(table)) {
		if verdict, message, _ := strings.Cut(strings.TrimSpace(line), "\t"); verdict == "keep" {
			Equal(t, "kept", mask.New().Mask(message), message)
		} else {
			hidesAnyValue(t, message, "SECRET")
			short := mask.New().Mask(strings.ReplaceAll(message, "SECRET", "hunter2"))
			Equal(t, short+" has the value", strings.Contains(short, "hunter2"), false)
		}
	}
}

func TestObjects(t *testing.T) {
	m, raw := learnt(t)
	ix := raw.Masked(m)
	decode := func(kind string) *index.Value {
		v, err := ix.Objects(kind)[0].Decode()
		Must(t, err)
		return v
	}
	asJSON := func(v *index.Value) string {
		text, err := json.Marshal(v.Interface())
		Must(t, err)
		return strings.ReplaceAll(string(text), mask.Redacted, "#")
	}
	Equal(t, "the pod", asJSON(decode("Pod").Get("spec")),
		`{"containers":[{"args":["--password","#","--port","80"],"env":[{"name":"HTTP_SECRET","value":"#"},`+
			`{"name":"SECRET_NAME","value":"just-a-name"},{"name":"DB_PASSWORD","value":"#"}],`+
			`"image":"registry.redhat.io/db","name":"c"}],"tolerations":[{"key":"node-role.kubernetes.io/master"}],`+
			`"volumes":[{"name":"v","secret":{"secretName":"gone"}}]}`)
	Equal(t, "the Secret", asJSON(decode("Secret").Get("data")),
		`{"name":"#","pin":"#","plain":"#","redacted":"MTIgYnl0ZXMgbG9uZw=="}`)
	var contents []string
	for _, f := range ignition.Files(decode("MachineConfig")) {
		contents = append(contents, f.Content)
	}
	Equal(t, "the files", contents,
		[]string{"[REDACTED file 1]", "[REDACTED file 2]", "[REDACTED file 1]", "uri ldap\nbindpw=[REDACTED]\n"})
}

func TestSamplesLoseOnlyCredentials(t *testing.T) {
	for _, name := range Samples {
		ix := Index(t, SampleFiles(t, name))
		m := mask.New(ix)
		for _, e := range ix.Entries() {
			if masked := m.Mask(e.Message); masked != e.Message && !strings.Contains(e.Message, "CANARY0") {
				t.Errorf("%s: %s", e.Origin, masked)
			}
		}
	}
}

func FuzzMask(f *testing.F) {
	m, ix := learnt(f)
	anonymizer := mask.NewAnonymizer(nil, nil, ix)
	for _, form := range CredentialForms {
		f.Add(form)
	}
	f.Add(`me@a.example.com [fd01::1]:80 0a:58:0a:81:00:1f ip-10-0-0-1 10.0.0.0/8 \n%40`)
	f.Fuzz(func(t *testing.T, text string) {
		if masked := m.Mask(text); masked != text && !strings.Contains(masked, mask.Redacted) {
			t.Errorf("%q became %q", text, masked)
		}
		anonymizer.Anonymize(text)
	})
}

func BenchmarkMask(b *testing.B) {
	ix := Index(b, SampleFiles(b, Samples[0]))
	m, size := mask.New(ix), 0
	for _, e := range ix.Entries() {
		size += len(e.Message)
	}
	b.SetBytes(int64(size))
	for b.Loop() {
		for _, e := range ix.Entries() {
			m.Mask(e.Message)
		}
	}
}

// Random bytes seldom get past the first check of a form, so this joins the pieces that forms are made of.
func TestPiecesInAnyOrder(t *testing.T) {
	m, ix := learnt(t)
	anonymizer, random := mask.NewAnonymizer(nil, nil, ix), rand.New(rand.NewPCG(1, 2))
	pieces := strings.Split(`password,token,secret,key,-,--,name,value,Name:,Value:,=,:,: ,",',\,\n,{,},[,],(,<,>,</,|,@,%,%3D,%40,`+
		`://,/,.,..,…,a,Z9,10,.1,::,ab:,.com,.yaml,ip-,User ,data:,from-the-env, ,  ,`+"\n,\x1b[,\xff", ",")
	pieces = append(pieces, ",")
	for range 40000 {
		var text string
		for range 1 + random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		if masked := m.Mask(text); masked != text && !strings.Contains(masked, mask.Redacted) {
			t.Errorf("%q became %q", text, masked)
		}
		anonymizer.Anonymize(text)
	}
}

// A masker remembers clean texts in a table that they share, so this fills it.
func TestWhatWasMaskedBeforeChangesNothing(t *testing.T) {
	m := mask.New()
	for range 2 {
		for i := range 1 << 18 {
			text := "line " + strconv.Itoa(i)
			want := text
			if i%64 == 0 {
				text, want = text+" password=hunter2x", text+" password="+mask.Redacted
			}
			if got := m.Mask(text); got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	}
}
