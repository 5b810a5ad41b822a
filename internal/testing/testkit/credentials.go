package testkit

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"inquest/internal/demo"
)

// CredentialForms has a message for each kind of credential that its form gives away. § stands for the credential.
var CredentialForms = []string{
	// Names and values.
	`login refused, password=§ retry=2`,
	`settings: user: svc, bindPassword: §`,
	`bad body {"client_secret": "§", "id": 4}`,
	`body="{\"apiKey\":\"§\"}"`,
	`driver {u'redfish_password': u'§'}`,
	`got map[passphrase:[§]]`,
	`"httpSecret":string("§")`,
	`:smtp_pass => '§'`,
	`Server=db;Pwd=§;Database=app`,
	`receiver is invalid: service_key: §`,
	`<bindPassword>§</bindPassword>`,
	`cannot log in with password "§"`,
	`EnvVar{Name:LDAP_PASS,Value:§,ValueFrom:nil,}`,
	`v1.EnvVar{Name:"API_TOKEN", Value:"§"}`,
	`patch map[name:DB_PASSWORD value:§]`,
	`[{"name":"AWS_SECRET_ACCESS_KEY","value":"§"}]`,
	`[{"value":"§","name":"DB_PASSWORD"}]`,
	`spec.bindPassword: Invalid value: "§": too short`,
	`bad api key: §`,
	`rejected using token §`,
	`snmp community: §`,
	// Colours and escapes.
	"login failed \x1b[31mpassword\x1b[0m=§",
	"db failed \x1b[36mtoken=\x1b[0m§",
	"{ password: \x1b[32m'§'\x1b[39m }",
	`{&quot;password&quot;:&quot;§&quot;}`,
	`{&amp;#34;api_key&amp;#34;: &amp;#34;§&amp;#34;}`,
	`\u003cpassword\u003e§\u003c/password\u003e`,
	// Files of settings.
	`stats auth admin:§`,
	`hec_token §`,
	`rocommunity § 10.0.0.0/8`,
	`createUser me SHA "§" AES "§"`,
	`cache_peer up parent 3128 0 login=me:§`,
	`{"contents":{"source":"data:,§"},"mode":384,"path":"/etc/a"}`,
	// Command lines.
	`vault login -no-print §`,
	`htpasswd -B -b -c users me §`,
	`echo § | podman login --password-stdin`,
	`exec: app --admin-password § --verbose`,
	`"command":["app","--token","§"]`,
	`rbd map --key=§ pool/image`,
	`oc login -u me -p § api:6443`,
	`mysql -uroot -p§ -e 'select 1'`,
	`ldapmodify -x -w § -f change.ldif`,
	`ipmitool -U me -P § chassis status`,
	`redis-cli -a § ping`,
	`curl -sk -u me:§ localhost`,
	`skopeo copy --dest-creds me:§ a b`,
	`keytool -list -keypass §`,
	// URLs and headers.
	`proxyconnect http://me:§@proxy:3128 refused`,
	`parse "http://me:§#1@proxy:8080": invalid port ":§" after host`,
	`parse "http://me:§": invalid port ":§" after host`,
	`parse "http://me:§ §@gate:8080": net/url: invalid userinfo`,
	`dial tcp: lookup me:§@gate.corp: no such host`,
	`HTTPS_PROXY=me:§@gate`,
	`dial app:§@tcp(db:3306)/app`,
	`Post "https://hooks.slack.com/services/T1/B2/§": EOF`,
	`Post "https://discord.com/api/webhooks/42/§": EOF`,
	`Get "https://store.example/blob?sv=1&sig=§": EOF`,
	`GET /callback?state=1&code=§`,
	`POST /apis/build.openshift.io/v1/namespaces/a/buildconfigs/b/webhooks/§/generic`,
	`Authorization: Bearer §`,
	`"Authorization":["SSWS §"]`,
	`"Cookie":["session=§"]`,
	// Tokens, hashes and keys.
	`token sha256~§ has expired`,
	`clone with glpat-§ failed`,
	`line 3 is invalid: me:$6$salt$§`,
	`{"auths":{"quay.io":{"auth":"§"}}}`,
	`bad pem -----BEGIN EC PRIVATE KEY----- § -----END EC PRIVATE KEY-----`,
}

// Every planted credential has this start and this end, so that a part of one is noticed too.
const plantedStart, plantedEnd = "Qz7Kv", "w9XjT"

// PlantCredentials puts a credential of each kind into the events, conditions, logs, audit logs and configuration of c.
func PlantCredentials(c *demo.Cluster, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	credential := func() string { return fmt.Sprintf("%s%08x%s", plantedStart, random.Uint32(), plantedEnd) }
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

	// These have no form, and are known only from the objects that hold them.
	inSecret, inDocument, inApplied, inVariable := credential(), credential(), credential(), credential()
	secret := c.Object("Secret", "openshift-config", "planted")
	secret["data"] = demo.Map{"a": encode(inSecret), "b.yaml": encode("receivers:\n- api_key: " + inDocument + "\n")}
	demo.At(secret, "metadata annotations")["kubectl.kubernetes.io/last-applied-configuration"] =
		`{"kind":"Secret","stringData":{"c":"` + inApplied + `"}}`
	pod := c.AddPod("planted", "app", "app", c.Workers[0], c.Ago(30))
	demo.At(pod, "spec")["containers"] = demo.List{demo.Map{
		"name": "app", "args": demo.List{"--password", credential()},
		"env": demo.List{demo.Map{"name": "DB_PASS", "value": inVariable}},
	}}
	messages := []string{
		"refused " + inSecret, "refused " + inDocument, "refused " + inApplied, "refused " + encode("a="+inVariable),
	}
	for _, form := range CredentialForms {
		messages = append(messages, strings.ReplaceAll(form, "§", credential()))
	}
	random.Shuffle(len(messages), func(i, j int) { messages[i], messages[j] = messages[j], messages[i] })

	for i, message := range messages {
		// Titles are cut at a fixed length, so the credential must come to lie on either side of it.
		message = strings.Repeat("so ", random.IntN(30)) + message
		c.Log(pod, "E", c.Ago(5), demo.Word(i)+" "+message)
		c.Emit(demo.Event{
			About: pod, Reason: "Failed" + demo.Word(i), Message: message, Warning: true, At: c.Ago(9), Until: c.Ago(1), Count: 40,
		})
		c.Audit(c.Ago(4), "planted", message, "update", secret, 403)
		demo.SetCondition(c.Object("ClusterOperator", "", "planted-"+demo.Word(i)), "Degraded", "True", c.Ago(60), "Sync", message)
	}
	token := demo.Map{"kind": "OAuthAccessToken", "metadata": demo.Map{"name": "sha256~" + credential()}}
	c.Audit(c.Ago(3), inSecret, "oc", "delete", token, 403)
	c.Crash(pod, c.Ago(20), 1, "Error", messages[0])

	file := func(path string, mode int, content string) demo.Map {
		return demo.Map{"path": path, "mode": mode, "contents": demo.Map{"source": "data:," + url.PathEscape(content)}}
	}
	demo.At(c.MachineConfig("99-planted", "worker", "", ""), "spec config storage")["files"] = demo.List{
		file("/etc/luks/disk", 0o600, credential()),
		file("/etc/app.yaml", 0o644, "port: 80\npassword: |\n  "+credential()+"\n  "+credential()+"\nuser: me\n"),
	}
}

// NoPlanted fails if text has the start or the end of a planted credential.
func NoPlanted(t testing.TB, what, text string) {
	t.Helper()
	for _, part := range []string{plantedStart, plantedEnd} {
		if i := strings.Index(text, part); i >= 0 {
			t.Errorf("%s leaks: %s", what, text[max(i-120, 0):min(i+40, len(text))])
		}
	}
}

// HasPlanted reports whether text has a planted credential.
func HasPlanted(text string) bool { return strings.Contains(text, plantedStart) }
