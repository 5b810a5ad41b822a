#!/usr/bin/env bash
# Run by inquest serve on a real sample: each command of the real clients must succeed, and print what is expected.
set -u
failed=0
check() {
	local want=$1 out
	shift
	if ! out=$("$@" 2>&1) || ! grep -Eq -- "$want" <<<"$out"; then
		printf '%s: want %s in\n%s\n' "$*" "$want" "${out:0:600}"
		failed=1
	fi
}
fails() { ! "$@"; }

master=$(oc get nodes -l node-role.kubernetes.io/master -o 'jsonpath={.items[0].metadata.name}')
etcd=(-n openshift-etcd "etcd-$master")
check '^etcd +4\.' oc get co
check '^service/dns-default' oc get all -n openshift-dns
check "etcd-$master +[0-9]/[0-9] +Running +0 +[0-9]+[mh]" oc get pods -A -l k8s-app=etcd --sort-by .metadata.name -o wide
check "etcd-$master" kubectl get pods -A --field-selector "spec.nodeName=$master" --chunk-size 5 -o name
check '^kind: Pod' oc get pod "${etcd[@]}" -o yaml
check '"phase": "Running"' oc get pod "${etcd[@]}" -o json
check '^Running$' oc get pod "${etcd[@]}" -o 'go-template={{.status.phase}}'
check '^Running$' oc get pod "${etcd[@]}" -o custom-columns=P:.status.phase
check '^worker +rendered-worker' oc get mcp
check '^openshift-etcd +Active' oc get projects
check 'Warning: no list of configmaps in namespace shop' oc get cm -n shop
check 'Non-terminated Pods' oc describe node "$master"
check '^Events:' oc describe pod "${etcd[@]}"
check '^Endpoints:.*[0-9]:' oc describe route console -n openshift-console
check '^20[0-9-]+T' oc logs "${etcd[@]}" -c etcd --tail 1 --timestamps
check 'starting router|Starting' oc logs -n openshift-ingress deploy/router-default -f
check 'Pod/etcd-' oc events -n openshift-etcd
check '^deployments +deploy +apps/v1' oc api-resources
check 'Now using project' oc project openshift-dns
check '\* openshift-dns' oc projects
check '^svc/dns-default' oc status
check '^inquest$' oc whoami
check '^yes' oc auth can-i list pods
check '^no' fails oc auth can-i delete pods
check 'read-only' fails oc delete pod "${etcd[@]}"
check '^1 ' oc rollout history deploy/router-default -n openshift-ingress
check '^Cluster version is 4\.' oc adm upgrade
check 'not updating|successfully completed' oc adm upgrade status
check "${master%%.*}" oc adm node-logs "$master" -u kubelet --tail 1

screen=(tmux -S "$PWD/tmux")
# shows types keys into k9s, and waits for the screen to hold a pattern.
shows() {
	local want=$1
	shift
	for key in "$@"; do
		"${screen[@]}" send-keys "$key"
		sleep 0.3
	done
	for _ in {1..100}; do
		"${screen[@]}" capture-pane -p | grep -Eq -- "$want" && return
		sleep 0.2
	done
	check "$want" "${screen[@]}" capture-pane -p
}
"${screen[@]}" new-session -d -x 180 -y 50 k9s --splashless -n openshift-ingress -c pods
shows 'router-default-.* Running'
shows 'Service Account: +router' d
shows 'template|router.go' Escape l
shows "$master +Ready" Escape : nodes Enter
"${screen[@]}" kill-server
exit $failed
