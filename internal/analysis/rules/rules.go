// Package rules lists the built-in rules, and runs them.
package rules

import (
	"context"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/alert"
	"inquest/internal/analysis/rules/cert"
	"inquest/internal/analysis/rules/etcd"
	"inquest/internal/analysis/rules/gather"
	"inquest/internal/analysis/rules/install"
	"inquest/internal/analysis/rules/network"
	"inquest/internal/analysis/rules/node"
	"inquest/internal/analysis/rules/noise"
	"inquest/internal/analysis/rules/object"
	"inquest/internal/analysis/rules/operator"
	"inquest/internal/analysis/rules/pool"
	"inquest/internal/analysis/rules/sign"
	"inquest/internal/analysis/rules/update"
	"inquest/internal/analysis/rules/workload"
)

// All returns the built-in rules. Their order means nothing.
func All() []*diagnose.Rule {
	return []*diagnose.Rule{
		alert.Firing,
		cert.Expired,
		cert.NotRotating,
		cert.ClockSkew,
		cert.MissingConfigField,
		etcd.Slow,
		etcd.Unhealthy,
		gather.Incomplete,
		install.Failed,
		network.IngressCertificate,
		network.IngressUnreachable,
		network.PodNetwork,
		network.WebhookBlocking,
		node.CSRPending,
		node.MachineFailed,
		node.NotReady,
		node.Pressure,
		noise.ManagedFields,
		noise.RepeatedEvent,
		noise.ScaleContested,
		noise.WriteLoop,
		object.DependencyMissing,
		object.Failing,
		object.ChangeRefused,
		object.SharedError,
		network.ProxyInTheWay,
		workload.CallBlocked,
		workload.LastingError,
		network.ConversionFailing,
		etcd.APIOverload,
		operator.FalseAlarm,
		operator.LoginFailing,
		operator.Degraded,
		operator.Flapping,
		operator.RevisionStuck,
		operator.Stopped,
		pool.ConfigDrift,
		pool.Conflict,
		pool.DrainBlocked,
		pool.EvictionRefused,
		pool.ImageBuildFailed,
		pool.NodeUpdateFailed,
		pool.PinnedImagesFailed,
		pool.Paused,
		pool.Starved,
		pool.RenderFailed,
		pool.RenderedConfigMissing,
		pool.StaleMachineConfig,
		sign.FailingAtEnd,
		update.Refused,
		update.Stalled,
		workload.CrashLoop,
		workload.ImagePull,
		workload.OOMKilled,
		workload.Panic,
		workload.SCCMismatch,
		workload.Unschedulable,
	}
}

// Load reads a user's own rules from files, and from the .yaml and .yml files of folders.
func Load(paths ...string) ([]*diagnose.Rule, error) { return diagnose.ReadRules(All(), paths...) }

// Run applies the built-in rules and a user's own.
func Run(ctx context.Context, ix *index.Index, own ...*diagnose.Rule) *diagnose.Diagnosis {
	return diagnose.Run(ctx, ix, append(All(), own...), conclude)
}

func conclude(p *diagnose.Pass, d *diagnose.Diagnosis) {
	d.Progress = update.ProgressOf(p)
}

// LogsRead returns scanplan.Plan.KeepLogs for a Run with a user's own rules.
func LogsRead(own ...*diagnose.Rule) []string { return diagnose.LogsRead(append(All(), own...)) }
