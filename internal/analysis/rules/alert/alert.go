// Package alert holds the rules about firing alerts.
package alert
