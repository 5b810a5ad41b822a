package trial

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// An identity tells one object from all others.
type identity struct{ group, kind, namespace, name string }

func identify(o object) identity {
	group, _, versioned := strings.Cut(text(o, "apiVersion"), "/")
	if !versioned {
		group = "core"
	}
	metadata := child(o, "metadata")
	return identity{group, text(o, "kind"), text(metadata, "namespace"), text(metadata, "name")}
}

// folder is where must-gather keeps objects of this kind: one a file inside it, or as a list in folder.yaml.
func (id identity) folder() string {
	plural := strings.ToLower(id.kind)
	switch {
	case plural == "endpoints" || plural == "securitycontextconstraints":
	case plural == "networkattachmentdefinition":
		plural = "network-attachment-definitions"
	case strings.HasSuffix(plural, "s"):
		plural += "es"
	case strings.HasSuffix(plural, "y") && !strings.HasSuffix(plural, "ay"):
		plural = strings.TrimSuffix(plural, "y") + "ies"
	default:
		plural += "s"
	}
	if id.namespace == "" {
		return path.Join("cluster-scoped-resources", id.group, plural)
	}
	return path.Join("namespaces", id.namespace, id.group, plural)
}

func (id identity) isCore(kind string) bool { return id.group == "core" && id.kind == kind }

// ownFile is where the object lies when it has a file to itself.
func (id identity) ownFile() string {
	switch {
	case id.isCore("Namespace"):
		return path.Join("namespaces", id.name, id.name+".yaml")
	case id.isCore("Pod"):
		return path.Join("namespaces", id.namespace, "pods", id.name, id.name+".yaml")
	}
	return path.Join(id.folder(), id.name+".yaml")
}

func (g *gather) changeObjects(stream []byte) error {
	for decoder := yaml.NewDecoder(bytes.NewReader(stream)); ; {
		var doc object
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if doc == nil {
			continue
		}
		id := identify(doc)
		if err := g.change(id, doc); err != nil {
			return fmt.Errorf("%s %s: %w", id.kind, path.Join(id.namespace, id.name), err)
		}
	}
}

// change carries out one document of objects.yaml.
func (g *gather) change(id identity, doc object) error {
	if doc["apiVersion"] == nil || id.kind == "" || id.name == "" {
		return errors.New("apiVersion, kind and metadata.name are required")
	}
	from, remove := text(doc, "$from"), doc["$delete"] == true
	delete(doc, "$from")
	found, err := g.edit(id, func(old object) object {
		if remove {
			return nil
		}
		return merge(old, doc)
	})
	switch {
	case err != nil:
		return err
	case found == nil && remove:
		return errors.New("no such object to delete")
	case found == nil:
		return g.create(id, from, doc)
	case from != "":
		return errors.New("$from is for new objects, and this one exists")
	case remove && id.isCore("Pod"):
		folder := g.root + path.Dir(id.ownFile()) + "/"
		maps.DeleteFunc(g.files, func(name string, _ []byte) bool { return strings.HasPrefix(name, folder) })
	}
	return nil
}

// edit replaces every copy of an object with what change makes of it, or removes it if that is nil. It returns one copy as it
// was, or nil if there is none. With no change it only looks.
func (g *gather) edit(id identity, change func(object) object) (found object, err error) {
	names := []string{id.folder() + ".yaml", path.Join(id.folder(), id.name+".yaml"), id.ownFile()}
	if id.kind == "PodNetworkConnectivityCheck" {
		names = append(names, "pod_network_connectivity_check/podnetworkconnectivitychecks.yaml")
	}
	for _, name := range slices.Compact(names) {
		name = g.root + name
		head, parts, foot := splitList(g.files[name])
		for i, part := range parts {
			if !bytes.Contains(part, []byte(id.name)) { // far cheaper than decoding
				continue
			}
			var value any
			if err := yaml.Unmarshal(part, &value); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			if list := items(value); list != nil {
				value = list[0]
			}
			if identify(asObject(value)) != id {
				continue
			}
			if found = asObject(value); change == nil {
				return found, nil
			}
			switch changed := change(found); {
			case head == nil && changed == nil:
				delete(g.files, name)
			case head == nil:
				g.files[name] = append([]byte("---\n"), encode(changed)...)
			case changed == nil:
				g.files[name] = joinList(head, slices.Delete(parts, i, i+1), foot)
			default:
				parts[i] = encode([]any{changed})
				g.files[name] = joinList(head, parts, foot)
			}
			break
		}
	}
	return found, nil
}

// listed are the kinds that oc adm inspect writes as one list for each namespace.
var listed = strings.Fields(`Build BuildConfig ConfigMap CronJob DaemonSet Deployment DeploymentConfig EgressFirewall EgressQoS
	EndpointSlice Endpoints Event HorizontalPodAutoscaler ImageStream Job NetworkPolicy PersistentVolumeClaim Pod
	PodDisruptionBudget ReplicaSet ReplicationController Route Secret Service StatefulSet`)

// create adds an object, which starts as a copy of the one named from, if any.
func (g *gather) create(id identity, from string, doc object) error {
	var base object
	if from != "" {
		var err error
		if base, err = g.edit(identity{id.group, id.kind, id.namespace, from}, nil); base == nil {
			return cmp.Or(err, fmt.Errorf("$from: there is no %s", from))
		}
	}
	sum := sha256.Sum256(fmt.Append(nil, id))
	uid := fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
	o := merge(merge(base, object{"metadata": object{"uid": uid, "resourceVersion": "70000"}}), doc)
	metadata := child(o, "metadata")
	if metadata["creationTimestamp"] = cmp.Or(metadata["creationTimestamp"], o["firstTimestamp"], o["eventTime"]); metadata["creationTimestamp"] == nil {
		return errors.New("not in the sample; if it is meant to be new, give it metadata.creationTimestamp")
	}

	list := g.root + id.folder() + ".yaml"
	inList := g.files[list] != nil || id.namespace != "" && slices.Contains(listed, id.kind)
	if inList {
		head, parts, foot := splitList(g.files[list])
		if head == nil {
			head, parts = fmt.Appendf(nil, "---\napiVersion: %s\n", o["apiVersion"]), nil
			foot = fmt.Appendf(nil, "kind: %sList\nmetadata:\n  resourceVersion: \"70000\"\n", id.kind)
		}
		g.files[list] = joinList(head, append(parts, encode([]any{o})), foot)
	}
	if !inList || id.isCore("Pod") {
		g.files[g.root+id.ownFile()] = append([]byte("---\n"), encode(o)...)
	}
	return nil
}

// mergeKeys gives, for each list that is merged and not replaced, the field that identifies an item.
var mergeKeys = map[string]string{
	"conditions": "type", "containers": "name", "containerStatuses": "name", "initContainers": "name", "initContainerStatuses": "name",
}

// merge returns base with a JSON merge patch applied, and changes neither.
func merge(base, patch object) object {
	out := object{}
	maps.Copy(out, base)
	for field, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(out, field)
		case object:
			out[field] = merge(child(out, field), value)
		case []any:
			out[field] = mergeList(items(out[field]), value, mergeKeys[field])
		default:
			out[field] = value
		}
	}
	return out
}

// mergeList merges items by key. The patch replaces the list if it is empty, or if any of its items lacks the key.
func mergeList(base, patch []any, key string) []any {
	if len(patch) > 0 && text(asObject(patch[0]), "$merge") != "" {
		key, patch = text(asObject(patch[0]), "$merge"), patch[1:]
	}
	if len(patch) == 0 || slices.ContainsFunc(patch, func(item any) bool { return text(asObject(item), key) == "" }) {
		return patch
	}
	out := slices.Clone(base)
	for _, item := range patch {
		item := asObject(item)
		// Only the base's items are matched: a ClusterServiceVersion, say, may repeat a key.
		i := slices.IndexFunc(base, func(old any) bool { return asObject(old)[key] == item[key] })
		if i < 0 {
			out = append(out, merge(nil, item))
		} else {
			out[i] = merge(asObject(out[i]), item)
		}
	}
	return slices.DeleteFunc(out, func(item any) bool { return asObject(item)["$delete"] == true })
}
