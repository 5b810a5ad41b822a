package mask_test

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"inquest/index"
	"inquest/internal/casefile/mask"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

const tenantObjects = identityObjects + `
---
{apiVersion: user.openshift.io/v1, kind: User, metadata: {name: 'INITECH\nina'}}
---
apiVersion: v1
kind: Pod
metadata: {name: tps-reports-7d9f8c6b54-x2k4p, namespace: payments}
spec:
  containers: [{name: stapler, image: "quay.io/lumbergh/cover-sheet:1.2", envFrom: [{secretRef: {name: swingline-db}}]}]
status: {containerStatuses: [{name: stapler}]}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: scheduler, namespace: payments}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: grid, namespace: payments}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: error, namespace: payments}}
---
{apiVersion: v1, kind: Pod, metadata: {name: kube-scheduler-zeus12, namespace: openshift-kube-scheduler}, spec: {nodeName: zeus12}}
---
{apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: flair, namespace: payments}, spec: {host: pay.chotchkies.shop}}
---
{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfig, metadata: {name: 99-worker-initrode-ntp}}
---
{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfig, metadata: {name: 99-worker-generated-registries}}
---
{apiVersion: v1, kind: Secret, metadata: {name: initrode-ldap, namespace: openshift-config}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: pvc-1}, spec: {csi: {volumeHandle: 0001-0009-rook-77aa}}}
`

func tenants(t *testing.T) *mask.Anonymizer {
	return mask.NewAnonymizer(nil, nil, Index(t, demo.Files{"Initrode 0391/must-gather.local.7/namespaces/all.yaml": []byte(tenantObjects)}))
}

// In each case, what stands between « and » gets a stand-in, as it is and quoted, and all else is kept.
func TestWhatUsersNamed(t *testing.T) {
	for _, marked := range []string{
		"pod «payments»/«tps-reports»-7d9f8c6b54-x2k4p, container «stapler», secret «swingline-db»; «TPS_REPORTS»_PORT",
		"a\n«payments» %2F«payments» \x1b[36m«payments» cut at «tps-rep»…",
		"route «flair» at https://«pay.chotchkies.shop»/ and «shop-front».apps.«payments-east.ocp.initech-bank.com»",
		"quay.io/«lumbergh»/«cover-sheet»:1.2 and /v2/«lumbergh»/«cover-sheet»/manifests",
		`pulling image "docker.io/«milton»/«basement»:2" and ghcr.io/«bobs»/«layoffs»@sha256:ab12`,
		`namespace "«intertrode»", system:serviceaccount:«penetrode»:«virus», https://«printer».«field-day».svc:443`,
		`pod="«kung-fu»/«channel9»" and «jump-mat»_«conclusions»(0a1b2c3d-0000-4000-8000-0a1b2c3d4e5f)`,
		`by «INITECH\nina», «nina», «INITECH\tom», «CORP\jsmith», «CORP%5Cjsmith» and User "«emea\rob»"`,
		"«vol-0a1b2c3d4e5f67890» on «i-04c3029e207ee2de8» in «subnet-0a1b2c3d», handle «0001-0009-rook-77aa»",
		"arn:aws:iam::«460538899914»:role/«accounting» and account «210987654321», s3://«ledgers»/a",
		"/subscriptions/«0a1b2c3d-0000-4000-8000-0a1b2c3d4e5f»/resourceGroups/«Initrode-RG»/providers/Microsoft.Compute/disks/«data-disk7»",
		"projects/«initrode-prod»/zones/us-central1-a",
		"subject CN=«Initrode Root CA 2»,OU=«risk and audit»,O=«Initrode & Sons»,L=«Austin»,C=US is not trusted",
		`candidate authority certificate "«Initrode Issuing CA»"; bind cn=«peter»,ou=«people»,dc=«initrode»,dc=com`,
		"mc/«99-worker-initrode-ntp», secret/«initrode-ldap» and mc/99-worker-generated-registries",
		"«Initrode 0391»/must-gather.local.7/namespaces/all.yaml",

		"«scheduler» but kube-scheduler-«zeus12» in openshift-kube-scheduler, error: namespace \"openshift-etcd\" or namespace=default",
		"console-openshift-console.apps.«payments-east.ocp.initech-bank.com» deployments.apps.openshift.io pvc-1",
		`image "quay.io/openshift-release-dev/ocp-v4.0-art-dev@sha256:ab12" image "registry.redhat.io/ubi9/ubi"`,
		"CN=kube-apiserver-lb-signer,OU=openshift O=system:nodes CN=ingress-operator@1627982400 PROTO=tcp",
		"EOF\nretrying, C:\\TEMP\\file, prometheus-k8s.openshift-monitoring.svc, k8s.io/client-go/tools/cache.go:167",
	} {
		for _, quote := range []func(string) string{func(s string) string { return s }, inJSON} {
			marked := quote(marked)
			a := tenants(t)
			got := a.Anonymize(strings.NewReplacer("«", "", "»", "").Replace(marked))
			if !withStandIns(marked).MatchString(got) {
				t.Errorf("got  %s\nwant %s", got, marked)
			}
			Equal(t, "anonymised again", a.Anonymize(got), got)
			Equal(t, got+" is JSON", json.Valid([]byte(got)), json.Valid([]byte(marked)))
		}
	}
}

func inJSON(text string) string {
	return strings.ReplaceAll(strconv.Quote(text), `\x1b`, `\u001b`)
}

func withStandIns(marked string) *regexp.Regexp {
	const standIns = `(?:[a-z]+[-_]anon\d*(?:\.|\.example)?)+`
	return regexp.MustCompile("^" + regexp.MustCompile(`«.*?»`).ReplaceAllLiteralString(regexp.QuoteMeta(marked), standIns) + "$")
}

func TestAPageKeepsItsMarkup(t *testing.T) {
	const page = "<!doctype html>\n<style>a {\ndisplay: grid}</style><script>grid()</script>\n" + `<p class="grid" title="on %[1]s">%[1]s &amp;</p>`
	var out strings.Builder
	Must(t, tenants(t).Through(func(w io.Writer) error {
		_, err := fmt.Fprintf(w, page, "grid")
		return err
	})(&out))
	Equal(t, "page", out.String(), fmt.Sprintf(page, tenants(t).Anonymize("grid")))
	Equal(t, "grid has a stand-in", strings.Contains(out.String(), ">workload-anon"), true)
}

func TestAQuestionInJSONStaysJSON(t *testing.T) {
	a := tenants(t)
	Equal(t, "restored", a.RestoreJSON(a.Anonymize(`{"user":"INITECH\\nina"}`)), `{"user":"INITECH\\nina"}`)
}

func TestNamesOfAnotherGather(t *testing.T) {
	a := tenants(t)
	a.LearnGather("Globex", "Hooli/namespaces/gone/a.log")
	a.LearnObject(index.Ref{Kind: "Pod", Namespace: "piper", Name: "nucleus-0"}, "hera3")
	const marked = "«Globex»: «Hooli»/namespaces/«piper»/«nucleus»-0.log on «hera3»"
	if got := a.Anonymize(strings.NewReplacer("«", "", "»", "").Replace(marked)); !withStandIns(marked).MatchString(got) {
		t.Errorf("got %s", got)
	}
}

func TestTheHostsOfIdentityProviders(t *testing.T) {
	const providers = `{apiVersion: config.openshift.io/v1, kind: OAuth, metadata: {name: cluster}, spec: {identityProviders: [
		{ldap: {url: "ldaps://dc01.globex.com:636/dc=globex,dc=com?uid"}}, {ldap: {url: "ldap://dirsrv7/o=hooli"}},
		{ldap: {url: "ldap://directory.globex.com"}}, {ldap: {url: "ldap://10.1.2.3"}}, {openID: {issuer: "https://accounts.google.com"}}]}}`
	a := mask.NewAnonymizer(nil, nil, Index(t, demo.Files{"oauth.yaml": []byte("---\n" + providers)}))
	const marked = "valid for «dc01», not «dirsrv7»; no such file or directory at accounts.google.com"
	if got := a.Anonymize(strings.NewReplacer("«", "", "»", "").Replace(marked)); !withStandIns(marked).MatchString(got) {
		t.Errorf("got %s", got)
	}
	before := a.Anonymize("dc01.globex.com")
	a.Anonymize("dc=globex,dc=com")
	Equal(t, "before and after a name in its directory", []string{before, a.Anonymize("dc01.globex.com")},
		[]string{"host-anon1.domain-anon1.example", "host-anon1.domain-anon1.example"})
}

func TestTheProgramsOfUsersInAnAuditLog(t *testing.T) {
	var log strings.Builder
	for _, request := range [][2]string{
		{"system:serviceaccount:shop:default", "globex-billing/v1.2 (linux/amd64)"}, {"system:admin", "hooli_backup 3"},
		{"ann", "kubectl.exe/v1.29"}, {"ann", "Go-http-client/2.0"}, {"system:node:a", "multus-daemon/v4"},
		{"system:admin", "ovnkube/v1"}, {"system:serviceaccount:openshift-ovn-kubernetes:node", "ovnkube/v1"},
	} {
		fmt.Fprintf(&log, `{"kind":"Event","apiVersion":"audit.k8s.io/v1","auditID":"1","stage":"ResponseComplete","verb":"list","user":{"username":%q},`+
			`"userAgent":%q,"responseStatus":{"code":200},"requestReceivedTimestamp":"2024-05-01T09:00:00.000000Z"}`+"\n", request[0], request[1])
	}
	a := mask.NewAnonymizer(nil, nil, Index(t, demo.Files{"audit.log": []byte(log.String())}))
	const marked = "«globex-billing»/v1.2 (linux/amd64), «hooli_backup» 3, kubectl.exe/v1.29, Go-http-client/2.0, multus-daemon/v4, ovnkube/v1"
	if got := a.Anonymize(strings.NewReplacer("«", "", "»", "").Replace(marked)); !withStandIns(marked).MatchString(got) {
		t.Errorf("got %s", got)
	}
}
