// Package network holds the rules about routes, the pod network and webhooks.
package network
