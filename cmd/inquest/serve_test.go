package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "inquest/internal/testing/testkit"
)

// A gather names real hosts, so the clients get a network of their own, with loopback only.
func TestTheRealClients(t *testing.T) {
	Long(t)
	for _, program := range []string{"oc", "kubectl", "k9s", "tmux", "ip", "unshare"} {
		if _, err := exec.LookPath(program); err != nil {
			Missing(t, program)
		}
	}
	if out, err := exec.CommandContext(t.Context(), "unshare", "-rn", "true").CombinedOutput(); err != nil {
		t.Skipf("this machine gives no network namespace: %s", out)
	}
	for _, sample := range []string{"aws-4.8", "gcp-4.18"} {
		t.Run(sample, func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), "unshare", "-rn", "sh", "-c", `ip link set lo up && inquest serve "$0" -- bash "$1"`,
				SamplePath(t, sample+".tar.xz"), InProject("testdata/clients.sh"))
			cmd.Dir = t.TempDir()
			cmd.Env = append(os.Environ(), "HOME="+cmd.Dir, "XDG_CONFIG_HOME="+cmd.Dir, "XDG_STATE_HOME="+cmd.Dir, "XDG_DATA_HOME="+cmd.Dir)
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

func TestServeEndsAsItsCommandDoesAndLeavesNoFiles(t *testing.T) {
	path := sketched(t)
	r := inquest(t, nil, "serve", path, "--", "sh", "-c", `ls -l "$KUBECONFIG" | cut -c1-10; echo "$KUBECONFIG"; grep -c token "$KUBECONFIG"; exit 7`)
	lines := strings.Fields(r.stdout)
	Equal(t, "its exit code, the file's mode and its tokens", []any{r.code, lines[0], lines[2]}, []any{7, "-rw-------", "0"})
	Equal(t, "its folder is left", exists(filepath.Dir(lines[1])), false)

	own := File(t, "config", []byte("mine"))
	Equal(t, "the exit code for a kubeconfig that exists", inquest(t, nil, "serve", path, "--kubeconfig", own).code, exitUsage)
	Equal(t, "it is still there", exists(own), true)

	kubeconfig := filepath.Join(t.TempDir(), "config")
	cmd := exec.CommandContext(t.Context(), "inquest", "serve", path, "--kubeconfig", kubeconfig)
	out, err := cmd.StdoutPipe()
	Must(t, err)
	Must(t, cmd.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	Must(t, err)
	holds(t, line, "export KUBECONFIG="+kubeconfig)
	Equal(t, "it is written", exists(kubeconfig), true)
	Must(t, cmd.Process.Signal(syscall.SIGTERM))
	Must(t, cmd.Wait())
	Equal(t, "it is left after a signal", exists(kubeconfig) || exists(strings.TrimSpace(line[strings.LastIndex(line, "=")+1:])), false)
}

func TestTheHabitsOfOC(t *testing.T) {
	path := sketched(t, `ConfigMap shop/a: {data: {k: v}, metadata: {managedFields: [{manager: helm, fieldsV1: {"f:data": {}}}]}}
ResourceQuota shop/q: {status: {hard: {pods: 5}, used: {pods: 4}}}
App shop/web: {}
Service shop/web: {spec: {selector: {app: web}, ports: [{port: 80}]}}
Endpoints shop/web: {subsets: [{addresses: [{ip: 10.9.9.9}], ports: [{port: 8080}]}]}
Route shop/web: {spec: {host: shop.example.com, to: {name: web}}, status: {ingress: [{routerName: default}]}}
Project.config.openshift.io cluster: {}
Image.config.openshift.io cluster: {}
CustomResourceDefinition.apiextensions.k8s.io queues.example.com: {spec: {group: example.com, scope: Namespaced, names: {kind: Queue, plural: queues, categories: [mq]}}}
Queue.example.com shop/orders: {}
RuntimeClass.node.k8s.io kata: {handler: kata-qemu}`)
	for command, want := range map[string][]string{
		"get projects":                {"openshift-etcd", "!cluster "},
		"get project cluster -o name": {"project.config.openshift.io/cluster"},
		"get images":                  {"!cluster"},
		"get mq -A":                   {"orders"},
		"get deployments.v1.apps -n shop --show-kind":    {"deployment.apps/web"},
		"get cm a -n shop -o yaml":                       {`"v"`, "name: ", "!managedFields", "!helm"},
		"get cm a -n shop -o json":                       {`"k": "v"`, "!managedFields"},
		"get cm a -n shop -o yaml --show-managed-fields": {"helm"},
		"get cm a -n shop --template {{.data.k}}-x":      {"v-x"},
		"get cm b -n shop --ignore-not-found -o yaml":    {"!kind"},
		"get routes -n shop":                             {"web Pending"},
		"get runtimeclasses":                             {"HANDLER", "kata-qemu"},
		"describe quota q -n shop":                       {"pods 4 5"},
		"describe route web -n shop":                     {"shop.example.com", "10.9.9.9:8080"},
		"describe endpoints web -n shop":                 {"10.9.9.9:8080 <unset> true"},
		"why deploy web -n shop":                         {"deploy/web"},
	} {
		words := strings.Fields(command)
		holds(t, output(t, append([]string{words[0], path}, words[1:]...)...), want...)
	}
	holds(t, inquest(t, nil, "adm", "upgrade").stderr, "inquest serve ARCHIVE -- oc adm")
	holds(t, inquest(t, nil, "frobnicate").stderr, "no command and no file")
	holds(t, inquest(t, nil, "timeline", path, "-q", "ns:openshift-etdc").stderr, "did you mean ns:openshift-etcd")
	holds(t, output(t, "__complete", "show", path, "read"), "readiness")
	holds(t, output(t, "__complete", "timeline", path, "-q", "oper"), "operator:")
}

func TestLogsAsOCTakesThem(t *testing.T) {
	path := Folder(t, Scenario(t, "a", 0).Files())
	Equal(t, "POD CONTAINER", output(t, "logs", path, "etcd-master-0", "etcd", "-f"), output(t, "logs", path, "etcd-master-0", "-c", "etcd"))
	Equal(t, "bytes", len(output(t, "logs", path, "etcd-master-0", "--limit-bytes", "10")), 10)
	Long(t)
	holds(t, output(t, "logs", SamplePath(t, "gcp-4.18.tar.xz"), "node/master-0", "--tail", "1"), "2lklf-master-0")
}
