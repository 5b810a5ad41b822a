package cluster

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

//go:embed config
var config embed.FS

// A Cluster is a running lab. It ends with the program.
type Cluster struct {
	cache
	state string
	vars  map[string]string
	fail  context.CancelCauseFunc
}

// Start brings the cluster up, with the images of a docker-save archive. It calls fail if a part stops later.
// dir and root are those given to Isolate.
func Start(ctx context.Context, fail context.CancelCauseFunc, dir, root, images string) (*Cluster, error) {
	if name, _ := os.Hostname(); os.Getppid() != 1 || name != Node || os.Getenv("LAB_DIR") != dir {
		return nil, errors.New("the cluster starts only behind the fence")
	}
	c := &Cluster{state: filepath.Join(dir, "state"), fail: fail}
	c.vars = map[string]string{
		"state": c.state, "pki": c.state + "/pki", "root": root, "images": images, "audit": c.AuditLog(),
		"node": Node, "class": StorageClass, "address": nodeAddress, "services": serviceNet, "pods": podNet,
	}
	if err := errors.Join(c.writeConfig(), c.writeUsers()); err != nil {
		return nil, err
	}
	for _, step := range steps {
		args := strings.Fields(step.command)
		for i := range args {
			args[i] = c.expand(args[i])
		}
		if err := step.run(c, ctx, args); err != nil {
			return nil, err
		}
	}
	for _, resource := range watched {
		c.background("watch of "+string(resource), func() error { return c.watch(ctx, resource) })
	}
	c.background("DNS", c.serveDNS)
	c.background("registry", serveRegistry)
	c.background("network policies", func() error { return c.enforcePolicies(ctx) })
	c.background("provisioner", func() error { return c.provision(ctx) })
	return c, nil
}

// AuditLog is the path of the API server's audit log.
func (c *Cluster) AuditLog() string { return filepath.Join(c.state, "audit.log") }

var steps = []struct {
	run     func(*Cluster, context.Context, []string) error
	command string
}{
	{(*Cluster).daemon, "containerd --config ${state}/containerd.toml"},
	{(*Cluster).daemon, "etcd --data-dir /var/lib/etcd --unsafe-no-fsync"},
	{(*Cluster).await, "kubeadm init phase certs all --config ${state}/kubeadm.yaml"},
	{(*Cluster).await, "kubeadm init phase kubeconfig all --config ${state}/kubeadm.yaml --kubeconfig-dir ${state}"},
	{(*Cluster).daemon, `kube-apiserver --bind-address ${address} --advertise-address ${address} --service-cluster-ip-range ${services}
		--etcd-servers http://127.0.0.1:2379 --tls-cert-file ${pki}/apiserver.crt --tls-private-key-file ${pki}/apiserver.key
		--client-ca-file ${pki}/ca.crt --token-auth-file ${state}/tokens.csv --authorization-mode Node,RBAC --enable-admission-plugins NodeRestriction
		--service-account-issuer https://kubernetes.default.svc --service-account-signing-key-file ${pki}/sa.key --service-account-key-file ${pki}/sa.pub
		--kubelet-preferred-address-types InternalIP --kubelet-client-certificate ${pki}/apiserver-kubelet-client.crt
		--kubelet-client-key ${pki}/apiserver-kubelet-client.key --min-request-timeout 86400
		--audit-policy-file ${state}/audit.yaml --audit-log-path ${audit} --audit-log-maxsize 2000`},
	{(*Cluster).await, "ctr --namespace k8s.io images import ${images}"},
	{(*Cluster).await, "kubectl get --raw /readyz"},
	{(*Cluster).await, "kubectl apply --server-side -f ${state}/objects.yaml"},
	{(*Cluster).daemon, `kube-controller-manager --kubeconfig ${state}/controller-manager.conf --secure-port 0 --leader-elect=false
		--root-ca-file ${pki}/ca.crt --service-account-private-key-file ${pki}/sa.key --use-service-account-credentials
		--flex-volume-plugin-dir /var/lib/flexvolume --node-monitor-grace-period 5m --kube-api-qps 100 --kube-api-burst 200
		--pvclaimbinder-sync-period 3s`},
	{(*Cluster).daemon, "kube-scheduler --kubeconfig ${state}/scheduler.conf --secure-port 0 --leader-elect=false"},
	{(*Cluster).daemon, "kubelet --config ${state}/kubelet.yaml --kubeconfig ${state}/kubelet.conf --node-ip ${address} --housekeeping-interval 60s"},
	// The zeros leave the host's connection tracking and OOM scores alone.
	{(*Cluster).daemon, `kube-proxy --kubeconfig ${state}/super-admin.conf --proxy-mode nftables --cluster-cidr ${pods} --oom-score-adj 0
		--conntrack-max-per-core 0 --conntrack-tcp-timeout-close-wait 0 --conntrack-tcp-timeout-established 0`},
	{(*Cluster).await, "kubectl wait --for condition=Ready --timeout 5s node/${node}"},
	{(*Cluster).await, "kubectl label node ${node} node-role.kubernetes.io/worker="},
	{(*Cluster).await, "kubectl get serviceaccount default"},
}

func (c *Cluster) expand(text string) string {
	return os.Expand(text, func(name string) string { return c.vars[name] })
}

func (c *Cluster) writeConfig() error {
	return fs.WalkDir(config, "config", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path := c.state + strings.TrimPrefix(name, "config")
		if entry.IsDir() {
			return os.MkdirAll(path, 0o755)
		}
		text, err := config.ReadFile(name)
		return errors.Join(err, os.WriteFile(path, []byte(c.expand(string(text))), 0o644))
	})
}

// writeUsers gives everyone a token, in the API server's list and in the kubeconfig.
func (c *Cluster) writeUsers() error {
	type m = map[string]any
	var tokens string
	var users []m
	add := func(name, group string) {
		token := rand.Text()
		tokens += strings.Join([]string{token, name, name, group}, ",") + "\n"
		users = append(users, m{"name": name, "user": m{"token": token}})
	}
	add("lab", "system:masters")
	for _, name := range Users {
		add(name, "developers")
	}
	kubeconfig, err := json.Marshal(m{
		"apiVersion": "v1", "kind": "Config", "current-context": "lab", "users": users,
		"contexts": []m{{"name": "lab", "context": m{"cluster": "lab", "user": "lab"}}},
		"clusters": []m{{"name": "lab", "cluster": m{"server": "https://" + nodeAddress + ":6443", "certificate-authority": c.state + "/pki/ca.crt"}}},
	})
	return errors.Join(err, os.WriteFile(c.state+"/kubeconfig", kubeconfig, 0o600), os.WriteFile(c.state+"/tokens.csv", []byte(tokens), 0o600))
}

func (c *Cluster) background(name string, run func() error) {
	go func() { c.fail(errors.Join(fmt.Errorf("%s stopped", name), run())) }()
}

func (c *Cluster) daemon(ctx context.Context, args []string) error {
	log, err := os.Create(filepath.Join(c.state, args[0]+".log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	c.background(fmt.Sprintf("%s (see %s)", args[0], log.Name()), cmd.Wait)
	return nil
}

// await repeats a command until it succeeds.
func (c *Cluster) await(ctx context.Context, args []string) error {
	for deadline := time.Now().Add(3 * time.Minute); ; {
		err := Run(ctx, nil, args...)
		if err == nil || time.Now().After(deadline) {
			return err
		}
		if err := Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}
