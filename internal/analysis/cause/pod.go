package cause

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// images proposes what stands between a pod and its image, apart from the image's name.
func images(q *inquiry) {
	if q.health.Problem != graph.PodNoImage {
		return
	}
	for _, container := range kube.Containers(q.spec) {
		image := container.Text("image")
		if container.Text("name") != q.container {
			continue
		}
		// A mirror that covers the image was either tried and failed, or is not in effect on the node.
		mirrors := graph.MirrorsOf(q.Graph, image)
		applies := func(m graph.Mirror) bool {
			return strings.Contains(image, "@") != (m.Policy.Kind == "ImageTagMirrorSet")
		}
		for _, mirror := range mirrors {
			if field := q.fieldOf(mirror.Policy, mirror.Entry); applies(mirror) {
				q.suspect(field, Violates, either(q.says("unauthorized", "x509") > 0, 0.2, 0.7), "it mirrors the image, which still cannot be pulled")
			} else if !slices.ContainsFunc(mirrors, applies) && !strings.Contains(image, "@") {
				q.suspect(field, Violates, 0.7, "it mirrors the image only where that is named by digest, and the pod names it by tag")
			}
		}
		for _, c := range q.complaints {
			if c.call.Fault.Unreached() && c.call.Fault != errtext.NoName && c.call.Host != "" && !strings.Contains(image, c.call.Host) &&
				!strings.HasSuffix(c.call.Host, "docker.io") {
				q.suspect(q.fieldOf(q.holder, container.Get("image")), Unrelated, 0.5, "the pull fails at another host, %s", c.call.Host)
			}
		}
		path := strings.Split(image, "/")
		if len(path) == 1 || !strings.ContainsAny(path[0], ".:") {
			searched(q)
		}
		bundle := index.RefTo("ConfigMap", "openshift-config", q.Value(graph.Setting("Image")).Text("spec", "additionalTrustedCA", "name"))
		if key := strings.Replace(path[0], ":", "..", 1); q.Object(bundle) != nil && q.Value(bundle).Get("data", key) == nil {
			q.suspect(
				q.fieldAt(bundle, nil, "data", key),
				Violates,
				q.says("x509"),
				"the CA of a registry stands under that key, and it has only %s",
				prose.List(keysOf(q.Value(bundle).Get("data"))),
			)
		}
		// Every account may pull the platform's own images.
		if strings.HasPrefix(image, "image-registry.") && len(path) == 3 && path[1] != q.holder.Namespace && !graph.InPlatform(path[1]) &&
			q.says("unauthorized", "authentication required", "denied") > 0 {
			pullers := index.Ref{Group: kube.RBACGroup, Kind: "RoleBinding", Namespace: path[1], Name: "system:image-pullers"}
			q.suspect(q.fieldAt(pullers, nil, "subjects"), Violates, 0.9, "the image is of that namespace, and the pod's service account of another")
		}
	}
}

// searched is for an image without a registry. A list of registries to search replaces the nodes' own, which has Docker Hub.
func searched(q *inquiry) {
	list := q.fieldAt(graph.Setting("Image"), nil, "spec", "registrySources", "containerRuntimeSearchRegistries")
	if registries := kube.Texts(list.Steps.Value()); len(registries) > 0 && !slices.Contains(registries, "docker.io") {
		q.suspect(list, Violates, 0.75*q.says("unknown", "not found", "denied", "unauthorized"), "the image names no registry, and only %s is searched", prose.List(registries)).
			Advice = "Name the image with its registry, or add that registry to the list."
	}
}

// containers proposes the settings with which no container could work.
func containers(q *inquiry) {
	const leastMemory = 4 << 20
	for _, container := range kube.Containers(q.spec) {
		limit := container.Get("resources", "limits", "memory")
		if amount := kube.Quantity(limit); !amount.IsZero() && amount.Value() < leastMemory {
			s := q.suspect(q.fieldOf(q.holder, limit), Violates, 1, "that is %s; a unit such as Mi is probably meant", prose.Count(int(amount.Value()), "byte"))
			if number := strings.TrimSuffix(limit.Text(), "m"); atoi(number) >= 16 && atoi(number) <= 1<<16 {
				s.Want = number + "Mi"
			}
		}
	}
	if q.says("refused") > 0 || slices.ContainsFunc(q.asCallee, func(m classMatch) bool { return m.name == nothingListens }) {
		for _, field := range slices.Concat(q.settingsWith("127.0.0.1"), q.settingsWith("localhost")) {
			if listenSetting.MatchString(last(field.Steps).Name+" "+field.Value) || listenSetting.MatchString(field.Steps[:len(field.Steps)-1].Short()) {
				q.suspect(field, Violates, 0.75, "nothing outside the pod reaches a program that listens there")
			}
		}
	}
	if q.pod == nil {
		return
	}
	token(q)
	container := kube.Find(q.spec.Get("containers"), "name", q.container)
	if machine := q.Value(index.RefTo("Node", "", q.pod.Node)).Text("status", "nodeInfo", "architecture"); machine != "" && container != nil {
		q.suspect(q.fieldAt(q.holder, container, "image"), Violates, 0.6*q.says("exec format error", "illegal instruction"), "its node is %s", machine)
	}
	onLoopback := func(line index.Line) bool { return strings.Contains(listens.FindString(line.Payload), "127.0.0.1:") }
	for _, log := range q.Index.LogsOf(q.pod.Ref) {
		if log.Container == q.container && q.says("probe failed")*q.says("refused") > 0 && slices.ContainsFunc(log.Tail(), onLoopback) {
			q.suspect(q.fieldAt(q.holder, container, "args"), Governs, 0.7, "it logs that it listens on 127.0.0.1, which no probe reaches")
		}
	}
	if q.pod.Owner == nil || q.pod.Owner.Kind != "Job" {
		return
	}
	own := templateOf(q.Value(*q.pod.Owner)).Get("spec", "containers")
	runs := func(injected bool) bool {
		return slices.ContainsFunc(q.pod.Containers, func(c index.Container) bool {
			return isRunning(c) && (kube.Find(own, "name", c.Name) == nil) == injected
		})
	}
	if own != nil && runs(true) && !runs(false) {
		q.suspect(q.fieldAt(q.holder, nil, "metadata", "annotations"), Violates, 0.8, "an injected container runs on after the Job's own have ended").
			Advice = "Turn the injection off for these pods, or have the sidecar injected as an init container."
	}
}

var variableUse = match.MustCompile(`(?:^|[^$])\$\(([A-Z_][A-Z0-9_]*)\)`)

// unsetVariables is for a $(NAME) that the container has no variable for, which the kubelet then leaves as it is.
func unsetVariables(q *inquiry) {
	for _, container := range kube.Containers(q.spec) {
		if container.Get("envFrom") != nil {
			continue
		}
		for _, word := range slices.Concat(container.Each("command"), container.Each("args")) {
			for _, found := range variableUse.FindAllStringSubmatch(word.Text(), 8) {
				variable, name := kube.Find(container.Get("env"), "name", found[1]), found[1]
				switch {
				case strings.HasSuffix(name, "_SERVICE_HOST"), strings.HasSuffix(name, "_PORT"): // the kubelet has those for each Service
				case variable == nil:
					field := absentItem(q.fieldAt(q.holder, container, "env"), name)
					q.suspect(field, Violates, 0.9, "an argument has $(%s), and there is no such variable", name)
					q.suspect(q.fieldOf(q.holder, word), Violates, 0.8, "the container has no variable %s", name)
				case len(variable.Each()) == 1:
					q.suspect(q.fieldOf(q.holder, variable), Violates, 0.9, "an argument has $(%s), and it has no value", name)
				}
			}
		}
	}
}

var zero = match.MustCompile(`(?:^|[\s=:])0(?:m?s)?;?$`)

// emptySettings speaks against the program's settings that bear on the error, and that are zero or have no value.
func emptySettings(q *inquiry) {
	for _, s := range q.suspects {
		if s.Steps == nil || s.strength(Governs, Quoted) < 0.45*q.weight {
			continue
		}
		if v := variableOf(s.Steps); v == s.Steps.Value() && len(v.Each()) == 1 {
			q.suspect(s.Field, Violates, 0.5, "it has no value")
		} else if zero.MatchString(cmp.Or(v.Text("value"), s.Value)) && isProgramSetting(s.Object, s.Steps) && !graph.InPlatform(s.Object.Namespace) && s.Object.Namespace != "" {
			q.suspect(s.Field, Violates, 0.35, "it is zero")
		}
	}
}

// token is for a program that misses its API token. The pod's spec decides whether it gets one or, failing that, its account.
func token(q *inquiry) {
	const key = "automountServiceAccountToken"
	said := q.says("serviceaccount/token", "serviceaccount/namespace", "serviceaccount/ca.crt")
	field := q.fieldAt(q.holder, q.spec, key)
	if field.Steps == nil {
		field = q.fieldAt(q.account(), nil, key)
	}
	hasToken := slices.ContainsFunc(q.spec.Each("volumes"), func(v *index.Value) bool { return strings.HasPrefix(v.Text("name"), "kube-api-access-") })
	if field.Value == "false" || q.Object(field.Object) == nil && !hasToken {
		q.suspect(field, Violates, said*either(field.Value == "", 0.85, 1), "the pod gets no API token while that is false").Want = "true"
	}
}

var listenSetting = match.MustCompile(`(?i)listen|bind|^host |\[host\]|--host`)
