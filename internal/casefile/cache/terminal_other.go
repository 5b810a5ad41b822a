//go:build !linux && !darwin && !windows

package cache

func startOf(int) string { return "" }
