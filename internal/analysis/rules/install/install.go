// Package install holds the rule about an install that fails before there is a cluster to gather from.
package install
