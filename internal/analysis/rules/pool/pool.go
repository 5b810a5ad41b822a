// Package pool holds the rules about machine config pools, their configs and the updates of their nodes.
package pool

import "inquest/internal/analysis/diagnose"

// Rules are the rules that report a pool or its nodes as held up.
var Rules = []*diagnose.Rule{
	StaleMachineConfig, DrainBlocked, ConfigDrift, RenderedConfigMissing, RenderFailed, NodeUpdateFailed,
	ImageBuildFailed, PinnedImagesFailed, Paused, Starved,
}
