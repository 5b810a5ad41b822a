package show

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

var podsTopic = &Topic{
	Name:    "pods",
	Answers: "the pods that are not ready, and those that restart most",
	run:     showPods,
}

type pod struct {
	about
	Namespace string         `show:"namespace"`
	Name      string         `show:"name"`
	Status    string         `show:"status"`
	Restarts  int            `show:"restarts"`
	LastExit  index.Time     `show:"lastExit"`
	Reason    string         `show:"exitReason"`
	Unready   *time.Duration `show:"unreadyFor"`
	Node      string         `show:"node,wide"`
}

func showPods(p *pass) {
	unready, restarted := troubledPods(p)
	first, second := addTable(p, "unready", "Pods that are not ready", unready), addTable(p, "restarts", "Most restarts", restarted)
	first.Top, second.Top = 30, 10
	if len(p.Pods) == 0 {
		first.Missing, second.Missing = "no pods were collected", "no pods were collected"
		return
	}
	p.say("Of %s, %d %s not ready, and %d %s restarted.", prose.Count(len(p.Pods), "pod"),
		len(unready), prose.Pick(len(unready), "is", "are"), len(restarted), prose.Pick(len(restarted), "has", "have"))
}

// troubledPods returns those that are not ready, the longest so first, and those that have restarted, the most often first.
func troubledPods(p *pass) (unready, restarted []pod) {
	for _, it := range p.Pods {
		row := pod{about: aboutObject(it.Object), Namespace: it.Namespace, Name: it.Name, Node: it.Node}
		for _, c := range it.Containers {
			row.Restarts += c.Restarts
			if c.Last.Finished > row.LastExit {
				row.LastExit, row.Reason = c.Last.Finished, cmp.Or(c.Last.Reason, "code "+strconv.Itoa(c.Last.ExitCode))
			}
		}
		isHistory := it.Phase == "Succeeded" || it.Phase == "Failed" && (p.graph().Health(it.Ref).State == graph.Healthy || p.graph().Health(it.Ref).Latent)
		isUnready := !it.Ready && !isHistory
		if !isUnready && row.Restarts == 0 {
			continue
		}
		row.Status = kube.StatusOf(p.item(it.Object)).Status
		if isUnready {
			row.severity, row.Unready = index.Warning, between(cmp.Or(it.ReadyChanged, it.Created), p.Now)
			unready = append(unready, row)
		}
		if row.Restarts > 0 {
			restarted = append(restarted, row)
		}
	}
	unknown := new(time.Duration)
	slices.SortStableFunc(unready, func(a, b pod) int { return cmp.Compare(*cmp.Or(b.Unready, unknown), *cmp.Or(a.Unready, unknown)) })
	slices.SortStableFunc(restarted, func(a, b pod) int { return b.Restarts - a.Restarts })
	return unready, restarted
}
