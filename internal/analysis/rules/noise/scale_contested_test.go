package noise_test

import (
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/noise"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
)

func TestScaleContested(t *testing.T) {
	s := ruletest.For(t, noise.ScaleContested)
	scaled := func(way string, count int, from, to float64) ruletest.Change {
		return func(c *demo.Cluster) {
			c.Emit(demo.Event{
				About: c.Object("Deployment", "shop", "web"), Reason: "ScalingReplicaSet", Count: count,
				Message: "Scaled " + way + " replica set web-7c9d", At: c.Ago(from), Until: c.Ago(to),
			})
		}
	}
	given := sketch.Of(`
		App shop/web: {}
		Deployment shop/web: {metadata: {managedFields: [{manager: shop-operator, fieldsV1: {"f:spec": {"f:replicas": {}}}}]}}
		HorizontalPodAutoscaler.autoscaling shop/by-load: {spec: {scaleTargetRef: {kind: Deployment, name: web}}}
		HorizontalPodAutoscaler.autoscaling shop/bystander: {spec: {scaleTargetRef: {kind: Deployment, name: db}}}`)
	rounds := func(count int, from, to float64) ruletest.Change {
		return ruletest.All(given, scaled("up", count, from, to), scaled("down", count, from, to))
	}
	s.Reports("an autoscaler against an operator", rounds(30, 20, 1), ruletest.Want{
		Severity: diagnose.Warning, Says: []string{"30 times", "by-load", "shop-operator"}, Omits: []string{"bystander"},
	})
	s.Counts("scaling one way", ruletest.All(given, scaled("up", 30, 20, 1)), 0)
	s.Ignores("Up to 20", rounds(21, 40, 1), rounds(20, 40, 1))
	s.Ignores("Up to 5", rounds(6, 4, 1), rounds(5, 4, 1))
	s.Ignores("4 minutes apart", rounds(21, 80, 1), rounds(21, 90, 1))
	s.Ignores("15 minutes before", rounds(30, 40, 14), rounds(30, 40, 16))
}
