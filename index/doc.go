// Package index turns the files of a must-gather into an immutable Index:
// objects, one timeline of entries, spans of state, and queries over them.
//
// Everything reachable from an Index is shared between its users and must not
// be changed. All methods are safe for concurrent use.
//
// # How an Index is made
//
// Open has two stages. Scanning (internal/scan) passes over an archive once, and
// gives plain values for each file. Assembling builds the Index from those
// values in a fixed order, so that it never depends on scheduling or packaging.
//
//	open.go         Options, and the two stages
//	assemble.go     the order of assembling, and what its steps share
//	archive.go      taking in one archive's scanned values
//	snapshot.go     the Insights archives in a must-gather, as history
//	duplicates.go   one copy of each object
//	onecluster.go   refusing input that mixes clusters
//	now.go          the moment that ages count from
//	logassembly.go  whose each log is, and which files are one stream
//	logentries.go   entries from the bursts and milestones of logs
//	assembled.go    an Index as bytes, and back, for the cache
//	timeline.go     collecting and sorting entries
//	routine.go      which entries are routine, and which are new
//
// # The model
//
// index.go has the Index and all its methods. Each of these files has a type,
// the step that reads it, and its entries:
//
//	object.go kinds.go ref.go condition.go entry.go span.go time.go
//	cluster.go operator.go pool.go rollout.go node.go nodeconfig.go pod.go revision.go
//	event.go certificate.go alert.go etcd.go log.go logline.go audit.go
//	trouble.go change.go
//
// # Questions
//
//	query.go queryfields.go      what the terms of a query mean
//	filter.go filtertable.go     applying one to entries and to log lines
//	suggest.go                   near values, for a query without a match
//	search.go                    many logs as one, in time order
//	related.go mentions.go       what has to do with an entry
//	masked.go                    a copy without credentials
//	ownership.go                 which operator answers for what
//
// # Internal packages
//
// None of them imports index.
//
//	layout    a path and first bytes → what a file is, and whose
//	scan      a file → plain values
//	logstore  summaries of blocks of log lines; overlaps; merged reading
//	query     the query parser
//	logline   the formats of log lines
//	yamlscan  YAML and JSON, fast and in part
//	grammar   the messages of OpenShift's controllers
//	status    what is amiss with an object of any kind
//	kinds     the well-known kinds
//	entryid   the hash behind entry ids
//	intern    shared copies of strings
package index
