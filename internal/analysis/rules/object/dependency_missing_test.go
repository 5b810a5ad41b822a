package object_test

import (
	"fmt"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/object"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
)

func TestDependencyMissing(t *testing.T) {
	s := ruletest.For(t, object.DependencyMissing)
	const (
		stuck = `
			App shop/web:
				spec: {volumes: [{name: tls, secret: {secretName: web-tls}}]}
				waiting: [ContainerCreating]`
		// A Secret of another name brings the namespace's List of Secrets into the archive.
		listed = `Secret shop/web-tsl: {type: Opaque}`
	)
	fault := sketch.Of(stuck, listed)
	s.Reports("absent from its List", fault, ruletest.Want{
		Severity: diagnose.Warning, Says: []string{"Secret web-tls in shop", "Deployment web mounts", `want "web-tsl"`},
		Culprit: "Deployment shop/web spec.template.spec.volumes[name=tls].secret.secretName",
	})
	s.Reports("the cluster says so", sketch.Of(stuck, `
		App shop/web:
			waiting: [ContainerCreating]
			warning: [FailedMount, 'MountVolume.SetUp failed for volume "tls" : secret "web-tls" not found']`),
		ruletest.Want{Severity: diagnose.Warning, First: "secret/web-tls", Says: []string{"The cluster says"}})
	s.Reports("it is in another namespace", sketch.Of(stuck, `Secret shop/other: {type: Opaque}`, `Secret staging/web-tls: {type: Opaque}`),
		ruletest.Want{Severity: diagnose.Warning, First: "secret/web-tls", Says: []string{"namespace staging"}})
	s.Counts("two workloads miss one Secret", sketch.Of(stuck, listed, `
		App shop/api: {container: {envFrom: [{secretRef: {name: web-tls}}]}, waiting: [CreateContainerConfigError]}`), 1)
	s.Counts("it is there", sketch.Of(stuck, `Secret shop/web-tls: {type: Opaque}`), 0)

	deleted := func(sketches ...string) ruletest.Change {
		return func(c *demo.Cluster) {
			sketch.Of(append(sketches, `App shop/web: {}`, `Service shop/other: {spec: {type: ExternalName}}`)...)(c)
			service := demo.Map{"apiVersion": "v1", "kind": "Service", "metadata": demo.Map{"namespace": "shop", "name": "web"}}
			c.Audit(c.Ago(5), "user1", "oc", "delete", service, 200)
		}
	}
	s.Reports("a deleted Service", deleted(), ruletest.Want{Severity: diagnose.Warning, Culprit: "Service shop/web", Says: []string{"user1"}})
	s.Counts("another Service has taken its place", deleted(`Service shop/front: {spec: {selector: {app: web}}}`), 0)

	s.Ignores("not collected", fault, sketch.Of(stuck, `Secret staging/other: {type: Opaque}`))
	s.Unless("Optional", fault, sketch.Of(`
		App shop/web:
			spec: {volumes: [{name: tls, secret: {secretName: web-tls, optional: true}}]}
			waiting: [ContainerCreating]`))
	s.Limit("first 30 seconds", func(c *demo.Cluster, seconds float64) {
		sketch.Of(stuck+fmt.Sprintf(`
				since: %vs ago
				warning: [FailedMount, 'secret "web-tls" not found']`, seconds), listed)(c)
	}, 40, 20)
	s.Unless("only healthy", fault, sketch.Of(`App shop/web: {}`))
}
