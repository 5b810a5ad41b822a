package cache

import (
	"bytes"
	"fmt"
	"os"
	"strings"
)

func startOf(pid int) string {
	const startTime = 19 // of the fields that follow the program's name
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if err != nil || len(fields) <= startTime {
		return ""
	}
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // the time counts from it
	return strings.TrimSpace(string(boot)) + " " + fields[startTime]
}
