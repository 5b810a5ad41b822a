package diagnose_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"inquest/index"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	. "inquest/internal/testing/testkit"
	"inquest/internal/testing/trial"
)

// lightSample is a real sample without its logs, and without the bulky kinds that nothing needs.
func lightSample(t *testing.T, name string) demo.Files {
	files := SampleFiles(t, name)
	maps.DeleteFunc(files, func(path string, _ []byte) bool {
		bulky := func(kind string) bool { return strings.Contains(path, "/"+kind) }
		return !strings.HasSuffix(path, ".yaml") && !strings.HasSuffix(path, "/timestamp") || slices.ContainsFunc(
			[]string{"customresourcedefinitions", "apirequestcounts", "configmaps", "templates", "imagestreams", "pod_network"},
			bulky)
	})
	return files
}

// A victim is a Deployment of one of the platform's operators, as the sample has it.
type victim struct {
	operator        string
	deployment      index.Ref
	pods            []*index.Pod
	secret, service string // one that it mounts, and the one of its name; either may be ""
}

func victimsOf(t *testing.T, ix *index.Index) (victims []victim) {
	for _, deployment := range ix.Objects("Deployment") {
		v := victim{operator: ix.OperatorOf(deployment.Ref), deployment: deployment.Ref}
		for _, pod := range ix.Pods {
			if slices.Contains(ix.OwnersOf(pod.Ref), deployment.Ref) {
				v.pods = append(v.pods, pod)
			}
		}
		value, err := deployment.Decode()
		Must(t, err)
		for _, volume := range value.Each("spec", "template", "spec", "volumes") {
			name := volume.Text("secret", "secretName")
			if ix.Object(index.RefTo("Secret", deployment.Namespace, name)) != nil && !volume.Bool("secret", "optional") {
				v.secret = name
			}
		}
		if ix.Object(index.RefTo("Service", deployment.Namespace, deployment.Name)) != nil {
			v.service = deployment.Name
		}
		operator := ix.Operator(v.operator)
		if operator != nil && !operator.Conditions.Get("Disabled").Is(index.True) && len(v.pods) > 0 {
			victims = append(victims, v)
		}
	}
	return victims
}

// A saboteur writes breaks, and their symptoms, as documents for trial.
type saboteur struct {
	*rand.Rand
	began     time.Time
	documents strings.Builder
}

func (s *saboteur) oneOf(wordings ...string) string { return wordings[s.IntN(len(wordings))] }

// at gives a time some minutes after the break.
func (s *saboteur) at(minutes int) string {
	return s.began.Add(time.Duration(minutes) * time.Minute).Format(time.RFC3339)
}

func (s *saboteur) patch(apiVersion string, r index.Ref, metadata, body string, args ...any) {
	fmt.Fprintf(&s.documents, "---\n{apiVersion: %s, kind: %s, metadata: {name: %q, namespace: %q, %s}, %s}\n",
		apiVersion, r.Kind, r.Name, r.Namespace, metadata, fmt.Sprintf(body, args...))
}

func (s *saboteur) warn(r index.Ref, reason, message string) {
	s.patch("v1", index.RefTo("Event", r.Namespace, r.Name+".1"), "",
		`type: Warning, reason: %s, message: %q, count: 9, firstTimestamp: %q, lastTimestamp: %q,
		involvedObject: {apiVersion: v1, kind: %s, namespace: %s, name: %s}`,
		reason, message, s.at(0), s.at(58), r.Kind, r.Namespace, r.Name)
}

func (s *saboteur) condition(kind, status, message string) string {
	return fmt.Sprintf(`conditions: [{type: %s, status: %q, reason: Failing, message: %q, lastTransitionTime: %q}]`,
		kind, status, message, s.at(s.IntN(8)))
}

func (s *saboteur) failOperator(v victim, message string) {
	condition := s.oneOf(s.condition("Degraded", "True", message), s.condition("Available", "False", message))
	s.patch("config.openshift.io/v1", index.RefTo("ClusterOperator", "", v.operator), "", "status: {%s}", condition)
}

// failAbove writes what shows above a victim's pods, in words that do not give the cause away.
func (s *saboteur) failAbove(v victim) {
	s.patch("apps/v1", v.deployment, "", "status: {readyReplicas: null, availableReplicas: null, %s}",
		s.condition("Available", "False", "Deployment does not have minimum availability."))
	s.failOperator(v, s.oneOf(
		"the operand is not serving",
		"DeploymentAvailable: 0 replicas available for "+v.deployment.Name,
		"waiting for rollout of "+v.deployment.Namespace+"/"+v.deployment.Name+": timed out waiting for the condition",
		"Some parts are unhealthy; see the namespace for details",
	))
}

func (s *saboteur) deleteSecret(v victim) index.Ref {
	secret := index.RefTo("Secret", v.deployment.Namespace, v.secret)
	s.patch("v1", secret, "", "$delete: true")
	for _, pod := range v.pods {
		var containers []string
		for _, c := range pod.Containers {
			containers = append(containers, fmt.Sprintf(`{name: %s, ready: false, restartCount: 0, lastState: null,
				state: {running: null, terminated: null, waiting: {reason: ContainerCreating}}}`, c.Name))
		}
		s.patch("v1", pod.Ref, "", "status: {phase: Pending, initContainerStatuses: null, %s, containerStatuses: [%s]}",
			s.condition("Ready", "False", ""), strings.Join(containers, ", "))
		message := s.oneOf("", "Unable to attach or mount volumes: timed out waiting for the condition",
			fmt.Sprintf(`MountVolume.SetUp failed for volume "certs" : secret %q not found`, v.secret))
		if message != "" {
			s.warn(pod.Ref, "FailedMount", message)
		}
	}
	s.failAbove(v)
	return secret
}

func (s *saboteur) failClaim(v victim) index.Ref {
	claim := index.RefTo("PersistentVolumeClaim", v.deployment.Namespace, s.oneOf("data", "cache-0", "scratch-space"))
	s.patch("v1", claim, fmt.Sprintf("creationTimestamp: %q", s.at(0)),
		"spec: {storageClassName: gp2, accessModes: [ReadWriteOnce]}, status: {phase: Pending}")
	s.warn(claim, "ProvisioningFailed", s.oneOf(
		"failed to provision volume: rpc error: code = ResourceExhausted desc = the pool of "+v.operator+" is full",
		"disk type ultra is not offered in this zone",
	))
	for _, pod := range v.pods {
		s.patch("v1", pod.Ref, "", `spec: {nodeName: null, volumes: [{name: v, persistentVolumeClaim: {claimName: %s}}]},
			status: {phase: Pending, podIP: null, containerStatuses: null, initContainerStatuses: null, conditions: []}`,
			claim.Name)
		s.patch("v1", pod.Ref, "", "status: {%s}", s.condition("PodScheduled", "False", s.oneOf(
			"0/6 nodes are available: pod has unbound immediate PersistentVolumeClaims.",
			`running PreBind plugin "VolumeBinding": binding volumes: context deadline exceeded`,
		)))
	}
	s.failAbove(v)
	return claim
}

func (s *saboteur) emptyService(v victim) index.Ref {
	service := index.RefTo("Service", v.deployment.Namespace, v.service)
	s.patch("v1", service, "", "spec: {selector: {track: canary}}")
	host := service.Name + "." + service.Namespace + ".svc"
	s.failOperator(v, s.oneOf(
		`health check failed: Get "https://`+host+`:443/healthz": context deadline exceeded`,
		`Post "https://`+host+`/sync": no endpoints available for service "`+service.Name+`"`,
		"cannot sync: dial tcp "+host+".cluster.local:8443: connect: connection refused",
	))
	return service
}

// strike breaks one thing, in the nth of three ways, of a victim that is not of the operator spared.
func (s *saboteur) strike(victims []victim, n int, spared string) (broken index.Ref, operator string) {
	for {
		switch v := victims[s.IntN(len(victims))]; {
		case v.operator == spared:
		case n%3 == 0 && v.secret != "":
			return s.deleteSecret(v), v.operator
		case n%3 == 1:
			return s.failClaim(v), v.operator
		case n%3 == 2 && v.service != "":
			return s.emptyService(v), v.operator
		}
	}
}

func TestWhatIsBrokenInARealSampleComesFirst(t *testing.T) {
	sample := lightSample(t, "aws-4.8")
	healthy := Index(t, sample)
	Equal(t, "findings before any break", ruletest.Outline(ruletest.Diagnose(t, healthy)), nil)
	victims := victimsOf(t, healthy)
	const single, double = 9, 3
	for seed := range single + double {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &saboteur{Rand: rand.New(rand.NewPCG(uint64(seed), 12)), began: healthy.Now.UTC().Add(3 * time.Hour)}
			broken, operator := s.strike(victims, seed, "")
			want := map[index.Ref]string{broken: operator}
			if seed >= single {
				broken, operator = s.strike(victims, seed+1, operator)
				want[broken] = operator
			}
			text := fmt.Sprintf("{report: none, sample: aws-4.8, now: %s, cause: seeded}\n-- objects.yaml --\n%s",
				s.at(60), strings.ReplaceAll(s.documents.String(), "\t", " "))
			fault, err := trial.Load(File(t, "break.txtar", []byte(text)))
			Must(t, err)
			files, err := fault.Apply(sample)
			Must(t, err)

			d := ruletest.Diagnose(t, Index(t, files))
			got := map[index.Ref]string{}
			for _, chain := range chains(d) {
				got[chain[0]] = ""
				for _, r := range chain[1:] {
					if r.Kind == "ClusterOperator" && got[chain[0]] != r.Name {
						got[chain[0]] += r.Name
					}
				}
			}
			if !maps.Equal(got, want) || len(roots(d)) != len(want) {
				t.Errorf("want these roots, each with its operator: %v\ngot %v\n%s", want, got, titles(d))
			}
		})
	}
}
