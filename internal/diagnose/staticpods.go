package diagnose

import "inquest/index"

// staticPodKinds gives the kind of each static pod operator's own resource.
var staticPodKinds = map[string]string{
	"etcd": "Etcd", "kube-apiserver": "KubeAPIServer", "kube-controller-manager": "KubeControllerManager", "kube-scheduler": "KubeScheduler",
}

// A rollout is where a static pod operator's revisions stand.
type rollout struct {
	*index.Object // nil where it was not collected
	latest        int
	nodes         []nodeRevision
}

type nodeRevision struct {
	node                    string
	current, target, failed int
	status                  *index.Value
}

// failing is false for a failure that the node has since got past.
func (n nodeRevision) failing() bool {
	return n.failed > n.current && (n.target == 0 || n.failed >= n.target)
}

func (p *pass) rolloutOf(operator string) rollout {
	r := rollout{Object: p.Object(index.RefTo(staticPodKinds[operator], "", "cluster"))}
	status := p.decode(r.Object).Get("status")
	r.latest = status.Int("latestAvailableRevision")
	for _, v := range status.Each("nodeStatuses") {
		r.nodes = append(r.nodes, nodeRevision{v.Text("nodeName"), v.Int("currentRevision"), v.Int("targetRevision"), v.Int("lastFailedRevision"), v})
	}
	return r
}

func (r rollout) revisions() map[string]int {
	revisions := map[string]int{}
	for _, n := range r.nodes {
		revisions[n.node] = n.current
	}
	return revisions
}
