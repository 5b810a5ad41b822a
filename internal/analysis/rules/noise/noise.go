// Package noise holds the rules about events, writes and log lines that repeat.
package noise
