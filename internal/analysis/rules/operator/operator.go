// Package operator holds the rules about ClusterOperators and static pod rollouts.
package operator
