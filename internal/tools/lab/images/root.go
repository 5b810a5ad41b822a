package images

import (
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed programs/*.py programs/*.java programs/*.sh
var programs embed.FS

const packages = `containerd runc containernetworking-plugins nftables libnftables1 libnftnl11 libmnl0 libjansson4 libxtables12
	busybox-static nginx nginx-common redis-tools libjemalloc2 liblzf1 postgresql-15 postgresql-client-15 libpq5
	python3.11-minimal libpython3.11-minimal libpython3.11-stdlib python3-psycopg2
	python3-redis python3-async-timeout python3-deprecated python3-packaging python3-wrapt`

func run(ctx context.Context, dir string, args ...string) error {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", args[0], err, output)
	}
	return nil
}

// unpack fills root with Debian's programs, unless it has them. Nothing is installed on the host.
func unpack(ctx context.Context, root string) error {
	stamp := filepath.Join(root, "packages.txt")
	if have, _ := os.ReadFile(stamp); string(have) == packages {
		return nil
	}
	if err := os.RemoveAll(root); err != nil {
		return err
	}
	downloads := filepath.Join(root, "debs")
	if err := os.MkdirAll(downloads, 0o755); err != nil {
		return err
	}
	if err := run(ctx, downloads, append([]string{"apt-get", "download"}, strings.Fields(packages)...)...); err != nil {
		return fmt.Errorf("needs Debian 12 and fresh lists from apt-get update: %w", err)
	}
	debs, err := os.ReadDir(downloads)
	if err != nil {
		return err
	}
	var commands [][]string
	for _, deb := range debs {
		commands = append(commands, []string{"dpkg", "--extract", "debs/" + deb.Name(), "."})
	}
	commands = append(commands,
		// Without bytecode, each start of a container would compile the library.
		[]string{root + "/usr/bin/python3.11", "-I", "-m", "compileall", "-qf", "--invalidation-mode", "unchecked-hash", "-s", root, "-p", "/",
			root + "/usr/lib/python3.11", root + "/usr/lib/python3"},
		[]string{"jlink", "--add-modules", "java.logging,jdk.httpserver", "--output", "opt/java"},
		[]string{"opt/java/bin/java", "-Xshare:dump"})
	for _, command := range commands {
		if err := run(ctx, root, command...); err != nil {
			return err
		}
	}
	return os.WriteFile(stamp, []byte(packages), 0o644)
}

// compile puts the lab's own programs in root/programs. The working directory must be in the project.
func compile(ctx context.Context, root string) error {
	folder := filepath.Join(root, "programs")
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	if err := os.CopyFS(root, programs); err != nil {
		return err
	}
	if err := run(ctx, folder, "javac", "-d", "classes", "Ledger.java"); err != nil {
		return err
	}
	return run(ctx, "", "go", "build", "-trimpath", "-buildvcs=false", "-o", folder, "inquest/internal/tools/lab/images/programs/service")
}
