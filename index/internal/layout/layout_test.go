package layout

import (
	"fmt"
	"strings"
	"testing"
)

var contentNames = map[Content]string{Undecided: "undecided", Other: "other", Objects: "objects", Log: "log", Timestamp: "timestamp"}

func describe(f File) string {
	text := fmt.Sprint(contentNames[f.Content], " ", f.Namespace, " ", f.Plural, " ", f.Kind, " ", f.Pod, " ", f.Container, " ", f.Node, " ", f.Unit)
	if f.Previous {
		text += " previous"
	}
	return strings.Join(strings.Fields(text), " ")
}

func TestAPathSaysTheSameUnderAnyWrapper(t *testing.T) {
	for name, want := range map[string]string{
		"timestamp": "timestamp",
		"cluster-scoped-resources/core/namespaces/shop.yaml":        "objects namespaces",
		"namespaces/monitoring/monitoring.yaml":                     "objects monitoring namespaces",
		"namespaces/nodes/apps/deployments.yaml":                    "objects nodes deployments",
		"namespaces/config/pods/pod/node/node/logs/previous.log":    "log config pods pod node previous",
		"namespaces/shop/pods/cart/app/app/logs/frr.conf":           "other shop pods cart",
		"host_service_logs/masters/crio_service.log":                "undecided crio",
		"nodes/n1/n1_logs_kubelet.gz":                               "undecided n1 kubelet",
		"machine_config_termination_logs/n1/shop_cart_0f/app/0.log": "log shop cart app n1 previous",
		"insights-data/unpacked/config/node/n1.json":                "other",
		"config/node/n1.json":                                       "objects Node",
		"config/storage/storageclasses/fast.json":                   "objects StorageClass",
		"config/pod/shop/logs/cart/app_previous.log":                "log shop cart app previous",
		"pods/shop_cart_app_previous.log.gz":                        "log shop cart app previous",
		"nodes/n1/journal-previous.gz":                              "log n1 journal",
		"control-plane/192.0.2.5/journals/kubelet.log":              "log kubelet",
		"bootstrap/containers/cluster-version-operator-0a1b.log":    "log bootstrap cluster-version-operator",
		"rendered-assets/openshift/manifests/cluster-config.yaml":   "other",
	} {
		for _, wrapper := range []string{"", "case/must-gather.local.1/image/", "namespaces/must-gather.local.1/image/"} {
			f := Locate(wrapper + name)
			if f.Layout == "" && f.Area == Loose {
				f.Namespace = "" // a stray file under namespaces/ is taken to be of that namespace
			}
			if got := describe(f); got != want {
				t.Errorf("%s%s: got %q, want %q", wrapper, name, got, want)
			}
		}
	}
}
