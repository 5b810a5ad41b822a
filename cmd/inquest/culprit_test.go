package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"inquest/internal/analysis/shell"
	"inquest/internal/testing/sketch"
	. "inquest/internal/testing/testkit"
)

// editedConfig is an application that crashes since a key of its ConfigMap was changed.
func editedConfig(namespace, key, was, is, crash string) string {
	applied, _ := json.Marshal(map[string]any{"data": map[string]string{key: was}})
	return fmt.Sprintf(`
		App %[1]s/web: {container: {envFrom: [{configMapRef: {name: settings}}]}, crashing: %[5]q}
		ConfigMap %[1]s/settings:
			data: {%[2]s: %[3]q}
			annotations: {kubectl.kubernetes.io/last-applied-configuration: %[4]q}
			metadata: {managedFields: [{manager: kubectl-edit, time: 42m ago, fieldsV1: {"f:data": {"f:%[2]s": {}}}}]}`,
		namespace, key, is, applied, crash)
}

// editedVariable is an application that crashes since a rollout changed a variable.
func editedVariable(name, was, is, crash string) string {
	return fmt.Sprintf(`
		App shop/web: {created: 41m ago, container: {image: web, env: [{name: %[1]s, value: %[3]q}]}, crashing: %[4]q}
		ReplicaSet shop/web-7c9d: {created: 41m ago}
		ReplicaSet shop/web-1a2b:
			owner: Deployment web
			spec: {replicas: 0, template: {spec: {containers: [{name: web, image: web, env: [{name: %[1]s, value: %[2]q}]}]}}}`,
		name, was, is, crash)
}

func sketchFile(t *testing.T, name string, sketches ...string) string {
	return File(t, name, Tar(t, sketch.Cluster(sketches...).Files()))
}

// culpritOutputs returns every output that tells of the culprit of deploy/web.
func culpritOutputs(t *testing.T, path string, flags ...string) map[string]string {
	outputs := map[string]string{}
	for _, command := range []string{
		"diagnose", "diagnose --all", "diagnose -o json", "why deploy/web", "why deploy/web -o json", "notes", "notes -o json", "report --out -",
	} {
		words := strings.Fields(command)
		outputs[command] = output(t, append(append([]string{words[0], path}, words[1:]...), flags...)...)
	}
	a := connect(t, append([]string{path}, flags...)...)
	outputs["mcp diagnose"] = a.ask("diagnose", toolArguments{})
	if len(flags) == 0 {
		outputs["mcp why"] = a.ask("why", toolArguments{"object": "deploy/web"})
	}
	return outputs
}

type verdictJSON struct {
	Cause, Explanation, Fix string
	Culprit                 struct{ Field, Value, Was string }
	Rivals                  []struct{ Value string }
	Error                   struct{ Message string }
}

func firstFinding(t *testing.T, args ...string) verdictJSON {
	var d struct{ Findings []verdictJSON }
	Must(t, json.Unmarshal([]byte(output(t, append([]string{"diagnose", "-o", "json"}, args...)...)), &d))
	return d.Findings[0]
}

func TestEveryOutputGivesTheCulpritAndItsFix(t *testing.T) {
	const crash = "fatal: invalid value for the size of the pool: lots"
	path := sketchFile(t, "a.tar", editedConfig("shop", "POOL", "10", "lots", crash))
	outputs := culpritOutputs(t, path)
	for command, out := range outputs {
		for _, want := range []string{"data.POOL", "kubectl-edit", "size of the pool", "oc patch cm/settings -n shop"} {
			Equal(t, command+" has "+want, strings.Contains(out, want), true)
		}
	}
	for _, command := range []string{"diagnose", "why deploy/web", "notes"} {
		Equal(t, "the error in "+outputs[command], strings.Count(outputs[command], "size of the pool"), 1)
	}
	var why verdictJSON
	Must(t, json.Unmarshal([]byte(outputs["why deploy/web -o json"]), &why))
	Equal(t, "cause", why.Cause, "cm/settings -n shop: data.POOL = lots (was 10)")
	Equal(t, "it has an explanation", why.Explanation != "", true)
	why.Cause, why.Explanation = "", firstFinding(t, path).Explanation
	Equal(t, "why and diagnose", why, firstFinding(t, path))
}

func TestAChangedPasswordReachesNoOutput(t *testing.T) {
	const old, now = "Old-hunter2-Xq7", "New-hunter2-Zk9"
	const refused = `fatal: password authentication failed for user "app"`
	url := func(password, host string) string { return "postgres://app:" + password + "@" + host + ":5432/shop" }
	file := func(password, host string) string { return "mode: live\nurl: " + url(password, host) + "\n" }
	for name, text := range map[string]string{
		"a variable":             editedVariable("DB_PASSWORD", old, now, refused),
		"a variable that is new": editedVariable("DB_PASSWORD", old, "", refused),
		"a URL":                  editedVariable("DATABASE", url(old, "db"), url(now, "dbx"), "fatal: cannot connect to "+url(now, "dbx")),
		"a key":                  editedConfig("shop", "DB_PASSWORD", old, now, refused),
		"a URL in a key":         editedConfig("shop", "DATABASE", url(old, "db"), url(now, "dbx"), "fatal: lookup dbx: no such host"),
		"a URL in a file":        editedConfig("shop", "app.yaml", file(old, "db"), file(now, "dbx"), "fatal: lookup dbx: no such host"),
		"a line of a file":       editedConfig("shop", "app.ini", "[db]\npassword = "+old+"\n", "[db]\npassword = "+now+"\n", refused),
	} {
		t.Run(name, func(t *testing.T) {
			path := sketchFile(t, "a.tar", text)
			Equal(t, "--show-secrets shows the old one", strings.Contains(firstFinding(t, path, "--show-secrets").Culprit.Was, old), true)
			for command, out := range culpritOutputs(t, path) {
				Equal(t, command+" has a password", strings.Contains(out, "hunter2"), false)
			}
			masked := firstFinding(t, path)
			Equal(t, masked.Fix+" writes the mask", strings.Contains(masked.Fix, "REDACTED"), false)
		})
	}
}

func TestAnAnonymizedCulpritNamesNoCustomer(t *testing.T) {
	const was, is = "db.initech-pay.svc", "dbx.initech-pay.svc"
	path := sketchFile(t, "Swingline's case.tar", editedConfig("initech-pay", "HOST", was, is, "fatal: lookup "+is+": no such host"),
		`
		ConfigMap initech-pay/settings:
			data: {REPLICA: `+is+`}
			metadata: {managedFields: [{manager: kubectl-edit, time: 42m ago, fieldsV1: {"f:data": {"f:HOST": {}, "f:REPLICA": {}}}}]}`)
	f := firstFinding(t, path)
	for _, text := range []string{f.Culprit.Value, f.Rivals[0].Value, f.Error.Message, f.Fix} {
		Equal(t, text+" names the customer without the flag", strings.Contains(text, "initech"), true)
	}
	for command, out := range culpritOutputs(t, path, "--anonymize") {
		namesNoCustomer(t, command, out)
	}
}

func TestSuggestedCommandsNameTheArchive(t *testing.T) {
	const degraded = `ClusterOperator console: {conditions: [[Degraded, True, Error, not serving]]}`
	path := sketchFile(t, "Swingline's case.tar", degraded)
	for _, command := range [][]string{{"diagnose", path}, {"why", path, "co/console"}} {
		Equal(t, command[0], strings.Contains(output(t, command...), shell.Command("inquest timeline %s -q", path)), true)
	}
	for _, command := range [][]string{{"diagnose", path}, {"export", path}, {"notes", path}, {"report", path, "--out", "-"}} {
		out := output(t, append(command, "--anonymize")...)
		namesNoCustomer(t, command[0], out)
		Equal(t, command[0]+" names a stand-in", strings.Contains(out, "inquest timeline archive-anon"), true)
	}
	piped := inquest(t, Tar(t, sketch.Cluster(degraded).Files()), "diagnose", "-").stdout
	Equal(t, piped, strings.Contains(piped, "inquest timeline"), false)
}
