package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const queryHelp = `A query's terms are ANDed: ns:openshift-etcd* kind:pod,node name:etcd-* node:master-0 operator:etcd
pool:worker source:event reason:Unhealthy sev:warning (or worse) count:>20 since:-15m until:09:30 around:09:21:11
is:new -is:routine word "two words" /regexp/ -anything.`

func addTools(protocol *sdk.Server, s *server) {
	addTool[diagnoseQuestion](protocol, s, "diagnose",
		"Start here. The cluster's summary, and for each chain of faults the field to change, the error, what it affects and the fix.")
	addTool[whyQuestion](protocol, s, "why",
		"An object's health, the path down to the cause of its failure, the field to change, what it needs and what needs it.")
	addTool[timelineQuestion](protocol, s, "timeline",
		"What happened, in time order: events, conditions, restarts, changes and bursts of log errors. "+
			"Each line has an id for related, and its origin. "+queryHelp)
	addTool[relatedQuestion](protocol, s, "related",
		"The entries that are linked to one entry of the timeline, each with the reason.")
	addTool[getQuestion](protocol, s, "get",
		"List or print objects, as oc get does. With origin, print the lines that another answer cites.")
	addTool[describeQuestion](protocol, s, "describe",
		"An object with its state, its events and its origin, as oc describe gives it.")
	addTool[logsQuestion](protocol, s, "logs",
		"A container's log or a node's journal, as oc logs does, with line numbers. "+
			"With origin, print the lines that another answer cites.")
	addTool[grepQuestion](protocol, s, "grep",
		"Search every line of every log, merged in time order, or count the hits. query is as for timeline.")
	addTool[auditQuestion](protocol, s, "audit",
		"Print or count the requests in the API's audit logs: who did what, from where, and how long it took. query is as for timeline.")
	addTool[diffQuestion](protocol, s, "diff", "What differs between the open gather and another, or between two objects.")
	addTool[showQuestion](protocol, s, "show", "Sum up one topic of the cluster's state: "+topicNames()+".")

	open := readOnlyTool("open", "Open another must-gather in place of the current one, and give its summary.")
	sdk.AddTool(protocol, open,
		func(ctx context.Context, _ *sdk.CallToolRequest, q openQuestion) (*sdk.CallToolResult, any, error) {
			if err := s.open(ctx, append([]string{q.Archive}, q.With...), q.Root); err != nil {
				return nil, nil, err
			}
			result, err := ask(ctx, s, q)
			return result, nil, err
		})
}
