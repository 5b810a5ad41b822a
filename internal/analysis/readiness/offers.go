package readiness

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

// An Offer is an update that the cluster has been told of.
type Offer struct {
	Version string
	// Recommended is True, False or Unknown.
	Recommended string
	// Risks names those that apply to this cluster, or that it could not rule out.
	Risks  []string
	Origin index.Origin
}

// readOffers lists the offers, the newest first. Unless a target was named, the risks of all count.
func (a *assessor) readOffers(named bool) {
	cv := a.Cluster.Object
	if cv == nil {
		return
	}
	status := a.g.Value(cv.Ref).Get("status")
	isTarget := func(version string) bool {
		r, _ := parseRelease(version)
		return !named || version == strings.TrimPrefix(a.Target, "v") || a.target.patch < 0 && r.compareMinor(a.target) == 0
	}
	for _, update := range status.Each("conditionalUpdates") {
		condition := kube.Find(update.Get("conditions"), "type", "Recommended")
		offer := Offer{Version: update.Text("release", "version"), Recommended: cmp.Or(condition.Text("status"), index.Unknown), Origin: cv.Origin.At(update)}
		for _, risk := range risksOf(update, condition) {
			if offer.Risks = append(offer.Risks, risk.Text("name")); isTarget(offer.Version) {
				a.addRisk(risk, offer.Version)
			}
		}
		a.Offers = append(a.Offers, offer)
	}
	for _, update := range status.Each("availableUpdates") {
		if version := update.Text("version"); !slices.ContainsFunc(a.Offers, func(o Offer) bool { return o.Version == version }) {
			a.Offers = append(a.Offers, Offer{Version: version, Recommended: index.True, Origin: cv.Origin.At(update)})
		}
	}
	slices.SortStableFunc(a.Offers, func(x, y Offer) int {
		first, _ := parseRelease(x.Version)
		second, _ := parseRelease(y.Version)
		return second.compare(first)
	})
	if c := a.Cluster.Conditions.Get(
		"RetrievedUpdates",
	); named && a.target != a.current && c.Is(index.True) &&
		!slices.ContainsFunc(a.Offers, func(o Offer) bool { return isTarget(o.Version) }) {
		a.add(Obstacle{Check: NotOffered, Level: Risky, Object: cv.Ref, Origin: c.Origin})
	}
}

// risksOf returns the risks that the condition quotes. An update lists those of other clusters too.
func risksOf(update, recommended *index.Value) []*index.Value {
	if recommended.Text("status") == index.True {
		return nil
	}
	quoted := slices.DeleteFunc(slices.Clone(update.Each("risks")), func(risk *index.Value) bool {
		return risk.Text("name") != recommended.Text("reason") && !strings.Contains(recommended.Text("message"), risk.Text("url"))
	})
	if len(quoted) == 0 {
		return update.Each("risks")
	}
	return quoted
}

func (a *assessor) addRisk(risk *index.Value, version string) {
	for i, o := range a.Obstacles {
		if o.Check == KnownRisk && o.Name == risk.Text("name") {
			a.Obstacles[i].Names = append(o.Names, version)
			return
		}
	}
	cv := a.Cluster.Object
	a.add(Obstacle{
		Check: KnownRisk, Level: Risky, Object: cv.Ref, Origin: cv.Origin.At(risk), Name: risk.Text("name"), Names: []string{version},
		Message: risk.Text("message"), Link: risk.Text("url"),
	})
}
