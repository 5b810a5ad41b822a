package runner

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"inquest/internal/tools/lab/cluster"
)

// gather runs oc adm inspect at the trial's level. Of what has no namespace, it takes only what is shared or the application's own.
func (t *trial) gather(ctx context.Context, moment string) error {
	folder := filepath.Join(t.run.folder, moment, t.Namespace)
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	// oc fails for each OpenShift kind that the cluster lacks, and still writes the rest. So success is judged by the files.
	var complaints error
	inspect := func(targets ...string) {
		complaints = errors.Join(
			complaints,
			cluster.Run(ctx, nil, append([]string{"oc", "adm", "inspect", "--dest-dir", folder, "-n", t.Namespace}, targets...)...),
		)
	}
	targets := []string{"namespace/" + t.Namespace}
	wanted := []string{filepath.Join("namespaces", t.Namespace, "core", "pods.yaml")}
	node := filepath.Join("cluster-scoped-resources", "core", "nodes", cluster.Node+".yaml")
	if t.level == "full" {
		inspect("serviceaccounts,roles,rolebindings,resourcequotas,limitranges,ingresses")
	}
	if t.level != "plain" {
		wanted = append(wanted, node)
		targets = append(targets, "node/"+cluster.Node, "csinode/"+cluster.Node, "storageclass/"+cluster.StorageClass)
		targets = append(targets, t.webhooks()...)
		for _, claim := range t.run.List(cluster.Claims, t.Namespace) {
			if volume := claim.Get("spec.volumeName").Str; volume != "" {
				targets = append(targets, "persistentvolume/"+volume)
			}
		}
	}
	inspect(targets...)
	for _, name := range wanted {
		if _, err := os.Stat(filepath.Join(folder, name)); err != nil {
			return errors.Join(err, complaints)
		}
	}
	if t.level != "plain" {
		if err := hideHost(filepath.Join(folder, node)); err != nil {
			return err
		}
	}
	if !t.audit {
		return nil
	}
	return t.gatherAudit(filepath.Join(folder, "audit_logs", "kube-apiserver"))
}

var hostFacts = regexp.MustCompile(`(?m)^( +(?:bootID|machineID|systemUUID|kernelVersion):) .*$`)

// hideHost blanks what a Node says of the machine that ran the lab.
func hideHost(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, hostFacts.ReplaceAll(text, []byte(`$1 ""`)), 0o644)
}

// gatherAudit copies the records about the namespace, its webhook and the node, to where must-gather puts them.
func (t *trial) gatherAudit(folder string) error {
	log, err := os.Open(t.run.AuditLog())
	if err != nil {
		return err
	}
	defer log.Close()
	var packed bytes.Buffer
	records, lines := gzip.NewWriter(&packed), bufio.NewScanner(log)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		line := lines.Bytes()
		if !bytes.Contains(line, []byte(t.Namespace)) && !bytes.Contains(line, []byte(`"resource":"nodes"`)) || !gjson.ValidBytes(line) {
			continue
		}
		object := gjson.GetBytes(line, "objectRef")
		if object.Get("namespace").Str == t.Namespace || slices.Contains([]string{cluster.Node, t.Namespace + "-policy"}, object.Get("name").Str) {
			fmt.Fprintf(records, "%s\n", line)
		}
	}
	if err := errors.Join(lines.Err(), records.Close(), os.MkdirAll(folder, 0o755)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, cluster.Node+"-audit.log.gz"), packed.Bytes(), 0o644)
}
