# PID 1 of the lab. It shuts the host off, and then runs its arguments. All mounts are in the lab's own mount namespace.
set -euo pipefail
if (($$ != 1)); then
	echo "the fence must be PID 1 of new namespaces" >&2
	exit 1
fi
state=$LAB_DIR/state
hostname "$LAB_NODE"

# The lab's folder stays writable, and stands in for the places where a node writes.
mount --bind "$LAB_DIR" "$LAB_DIR"
cd "$LAB_DIR"
for place in lib log; do
	mkdir -p "$state/var/$place"
	mount --bind "$state/var/$place" "/var/$place"
done
for place in /run /dev/shm; do mount -t tmpfs tmpfs $place; done
cover() { # cover FILE TEXT puts an ordinary file over FILE
	local copy=$state/cover${1//\//-}
	echo "$2" >"$copy"
	mount --bind "$copy" "$1"
}
cover /etc/resolv.conf "nameserver $LAB_ADDRESS"
mount --bind /dev/null /dev/kmsg
mount -o remount,bind,ro /

# A fresh cgroup mount has the lab's own cgroup as its root.
umount --lazy /sys
mount -t sysfs -o ro sysfs /sys
mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
for controller in $LAB_CONTROLLERS; do
	mkdir "/sys/fs/cgroup/$controller"
	mount -t cgroup -o "${controller/systemd/none,name=systemd}" cgroup "/sys/fs/cgroup/$controller"
done

# Of /proc/sys only net/ is the lab's own. The kubelet would write six settings of the host, unless it reads these values.
for place in /proc/sys /proc/sys/net; do mount --bind $place $place; done
mount -o remount,bind,ro /proc/sys
if [[ -e /proc/sysrq-trigger ]]; then mount --bind /dev/null /proc/sysrq-trigger; fi
cover /proc/sys/vm/overcommit_memory 1
cover /proc/sys/vm/panic_on_oom 0
cover /proc/sys/kernel/panic 10
cover /proc/sys/kernel/panic_on_oops 1
cover /proc/sys/kernel/keys/root_maxkeys 1000000
cover /proc/sys/kernel/keys/root_maxbytes 25000000
mount --make-rshared / # The mounts were private, so their new peer groups do not include the host's.

# One bridge without ports, and no default route.
ip -batch - <<END
link set lo up
link add lab0 type bridge
address add $LAB_ADDRESS/24 dev lab0
link set lab0 up
route add $LAB_SERVICES dev lab0
END
echo 1 >/proc/sys/net/ipv4/ip_forward

# Bash stays as PID 1 to reap orphans. When it ends, the kernel ends every other process.
"$@" &
wait $!
