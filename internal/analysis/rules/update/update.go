// Package update holds the rules about the cluster's install and updates.
package update
