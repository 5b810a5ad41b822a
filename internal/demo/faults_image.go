package demo

import "fmt"

// imageFaults need a release with on-cluster layering and pinned images.
var imageFaults = []Scenario{
	{
		Name: "image-build-failed", Version: "4.20.4", Story: "A layered pool's image asks for a package that does not exist",
		Fault:     failBuild,
		LookAlike: func(c *Cluster) { c.BuildImage("Building", 12) },
	},
	{
		Name: "pinned-images-failed", Version: "4.20.4", Story: "An image that is pinned on the workers is not in " +
			"its registry",
		Fault: func(c *Cluster) { FailPins(c, 45) },
		LookAlike: func(c *Cluster) {
			c.setSteps(c.Workers[0], "True", 45, "PinnedImageSetsProgressing")
			c.setSteps(c.Workers[0], "False", 45, "PinnedImageSetsDegraded")
		},
	},
}

// BuildImage adds a build for the worker pool that became Building, Succeeded or Failed some minutes before the gather.
func (c *Cluster) BuildImage(state string, minutes float64) Map {
	build := c.Create("MachineOSBuild", "", c.WorkerPool+"-"+c.hash(32), c.Ago(minutes+5))
	At(build, "metadata labels")[mcoPrefix+"target-machine-config-pool"] = c.WorkerPool
	SetCondition(build, state, "True", c.Ago(minutes), state, "Build "+state)
	if state == "Failed" {
		pool := c.Object("MachineConfigPool", "", c.WorkerPool)
		SetCondition(pool, "Degraded", "True", c.Ago(minutes), "", "Custom OS image build failed")
		SetCondition(pool, "ImageBuildDegraded", "True", c.Ago(minutes), "BuildFailed",
			fmt.Sprintf("Failed to build OS image for pool %s (MachineOSBuild: %s): Job has reached the specified "+
				"backoff limit", c.WorkerPool, NameOf(build)))
	}
	return build
}

func failBuild(c *Cluster) {
	name := "build-" + NameOf(c.BuildImage("Failed", 70)) + "-" + c.suffix(5)
	builder := c.AddPod(mcoNamespace, name, "image-build", c.Workers[0], c.Ago(75))
	At(builder, "status")["phase"] = "Failed"
	exit := Map{"exitCode": 1, "reason": "Error", "startedAt": c.Ago(75), "finishedAt": c.Ago(70)}
	SetContainer(builder, 0, Map{"terminated": exit}, nil, c.Ago(70))
	c.Write(builder, "current", c.Ago(70), "STEP 2/3: RUN dnf install -y libreswan-extra\nError: Unable to find a "+
		"match: libreswan-extra")
	c.WaitForPool(c.WorkerPool, 55)
}

// FailPins keeps the workers from fetching a pinned image, since some minutes before the gather.
func FailPins(c *Cluster, minutes float64) {
	for _, node := range c.Workers {
		c.setSteps(node, "True", minutes, "PinnedImageSetsDegraded")
		At(c.Object("MachineConfigNode", "", node), "status")["pinnedImageSets"] = List{Map{
			"name": "base-images", "lastFailedGeneration": 1,
			"lastFailedGenerationError": "failed to pull registry.example/tools: manifest unknown",
		}}
	}
	SetCondition(c.Object("MachineConfigPool", "", c.WorkerPool), "PinnedImageSetsDegraded", "True", c.Ago(minutes), "", "")
}
