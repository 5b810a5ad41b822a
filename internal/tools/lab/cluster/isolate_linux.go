package cluster

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

//go:embed fence.sh
var fence string

// The shell joins the cgroups first, since a cgroup namespace is rooted where its maker is.
const enter = `set -e
while IFS= read -r group; do echo $$ >"$group/cgroup.procs"; done <<<"$LAB_CGROUPS"
exec unshare --net --mount --pid --ipc --uts --cgroup --fork --kill-child --mount-proc --propagation private bash "$@"`

// Isolate runs a command behind the fence, where only dir is writable. The programs unpacked in root come first on its PATH.
// When Isolate returns, for whatever reason, the lab is down, or the error says what is left. dir/state must exist.
func Isolate(ctx context.Context, dir, root string, command ...string) (err error) {
	state := filepath.Join(dir, "state")
	script := filepath.Join(state, "fence.sh")
	if err := os.WriteFile(script, []byte(fence), 0o644); err != nil {
		return err
	}
	groups, err := cgroupsFor(dir)
	if err != nil {
		return err
	}
	defer func() {
		left := errors.Join(groups.remove(), checkMounts(state))
		if left == nil {
			log.Print("down: no process, mount or cgroup is left")
		}
		err = errors.Join(err, left)
	}()
	if err := groups.create(); err != nil {
		return err
	}

	cmd := exec.CommandContext(ctx, "bash", append([]string{"-c", enter, "lab", script}, command...)...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	cmd.Env = []string{ // nothing else of the caller's, such as a proxy or a kubeconfig
		"PATH=" + root + "/usr/bin:" + root + "/usr/sbin:" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + root + "/usr/lib/x86_64-linux-gnu",
		"HOME=" + state, "TMPDIR=" + state, "KUBECONFIG=" + state + "/kubeconfig", "GOGC=300", // CPU is scarcer than memory
		"LAB_DIR=" + dir, "LAB_NODE=" + Node, "LAB_ADDRESS=" + nodeAddress, "LAB_SERVICES=" + serviceNet,
		"LAB_CONTROLLERS=" + strings.Join(controllers, " "), "LAB_CGROUPS=" + strings.Join(groups, "\n"),
	}
	// The lab dies with this thread, even if the program is killed outright.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	if err = cmd.Run(); ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	log.Printf("used %.0f s of CPU, and at most %.1f GB of memory with the page cache", groups.read("cpuacct.usage")/1e9,
		groups.read("memory.max_usage_in_bytes")/1e9)
	return err
}

func checkMounts(state string) error {
	mounts, err := os.ReadFile("/proc/self/mounts")
	if strings.Contains(string(mounts), " "+state) {
		return fmt.Errorf("a mount is left under %s", state)
	}
	return err
}
