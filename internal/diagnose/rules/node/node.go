// Package node holds the rules about nodes that are down, short of resources or unable to join.
package node
