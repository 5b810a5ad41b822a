// Package node holds the rules about nodes that are down, short of resources or unable to join.
package node

// isLargeShare reports whether the loss of some nodes is more than the rest can be expected to make up for.
func isLargeShare(lost, all int) bool { return 3*lost > all }
