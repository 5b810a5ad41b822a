// Package images builds the lab's container images from Debian's packages and the programs folder, without a registry.
package images

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

const postgres = "usr/lib/postgresql/15/"

// An image is one layer over busybox.
type image struct {
	tags       []string
	user       string
	entrypoint []string
	layer
}

var catalog = []image{
	{tags: []string{"pause:1"}, entrypoint: []string{"sleep", "inf"}},
	{tags: []string{"busybox:1.35"}},
	{tags: []string{"apps/service:2.3.0", "apps/service:2.3.1"}, entrypoint: []string{"/app/service"},
		layer: layer{copies: map[string]string{"app/service": "programs/service"}}},
	{tags: []string{"redis:7.0"}, entrypoint: []string{"redis-server"}, layer: layer{
		copies: map[string]string{"usr/bin/redis-server": "usr/bin/redis-check-rdb", "usr/bin/redis-cli": ""},
		linked: []string{"usr/bin/redis-check-rdb", "usr/bin/redis-cli"},
	}},
	{tags: []string{"nginx:1.22"}, entrypoint: []string{"nginx", "-e", "stderr", "-g", "daemon off;"}, layer: layer{
		copies:  map[string]string{"usr/sbin/nginx": "", "etc/nginx/mime.types": ""},
		linked:  []string{"usr/sbin/nginx"},
		folders: []string{"var/lib/nginx", "etc/nginx/conf.d"},
		texts: map[string]string{"etc/nginx/nginx.conf": "error_log stderr notice;\npid /tmp/nginx.pid;\nevents {}\n" +
			"http {\n  include mime.types;\n  access_log /dev/stdout;\n  include conf.d/*.conf;\n}\n"},
	}},
	{tags: []string{"postgres:15"}, user: "999", entrypoint: []string{"sh", "/docker-entrypoint.sh"}, layer: layer{
		copies: map[string]string{
			"docker-entrypoint.sh": "programs/postgres.sh", "usr/share/postgresql/15": "",
			postgres + "bin": "", postgres + "lib/plpgsql.so": "", postgres + "lib/dict_snowball.so": "",
		},
		linked:  []string{postgres + "bin/postgres", postgres + "bin/psql"},
		folders: []string{"var/lib/postgresql", "var/run/postgresql", "usr/share/zoneinfo"},
	}},
	{tags: []string{"apps/python:3.11"}, layer: layer{
		copies: map[string]string{
			"usr/bin/python3": "usr/bin/python3.11", "usr/lib/python3.11": "", "usr/lib/python3": "",
			"app/reports.py": "programs/reports.py", "app/tasks.py": "programs/tasks.py", "app/web.py": "programs/web.py",
		},
		linked: []string{"usr/bin/python3.11", "usr/lib/python3.11/lib-dynload/_ssl*", "usr/lib/python3/dist-packages/psycopg2/*.so"},
	}},
	{tags: []string{"apps/ledger:5.1"}, entrypoint: []string{"java", "-cp", "/app", "com.example.ledger.Ledger"}, layer: layer{
		copies: map[string]string{"opt/java": "", "app": "programs/classes"},
		linked: []string{"opt/java/bin/java", "opt/java/lib/server/libjvm.so"},
	}},
}

// Build unpacks the programs of the node and of the images in root, and writes the images to path as docker save does.
func Build(ctx context.Context, root, path string) error {
	if err := unpack(ctx, root); err != nil {
		return err
	}
	if err := compile(ctx, root); err != nil {
		return err
	}
	base, err := busybox(ctx, root)
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	archive := tar.NewWriter(file)
	blob := func(content []byte, failure error) string {
		name := fmt.Sprintf("%x", sha256.Sum256(content))
		err = errors.Join(err, failure, addFile(archive, name, 0o644, content))
		return name
	}
	type m = map[string]any
	var manifest []m
	baseID := blob(base.pack(ctx, root))
	for _, image := range catalog {
		id := blob(image.pack(ctx, root))
		config := blob(json.Marshal(m{
			"os": "linux", "architecture": "amd64", "rootfs": m{"type": "layers", "diff_ids": []string{"sha256:" + baseID, "sha256:" + id}},
			"config": m{"User": image.user, "Entrypoint": image.entrypoint, "Env": []string{"PATH=/usr/sbin:/usr/bin:/bin:/opt/java/bin:/" + postgres + "bin"}},
		}))
		var tags []string
		for _, tag := range image.tags {
			tags = append(tags, "registry.lab.test/"+tag)
		}
		manifest = append(manifest, m{"RepoTags": tags, "Config": config, "Layers": []string{baseID, id}})
	}
	text, failure := json.Marshal(manifest)
	return errors.Join(err, failure, addFile(archive, "manifest.json", 0o644, text), archive.Close(), file.Close())
}

func busybox(ctx context.Context, root string) (layer, error) {
	base := layer{
		copies: map[string]string{"bin/busybox": ""}, folders: []string{"tmp", "data"}, links: map[string]string{},
		texts: map[string]string{
			"etc/passwd": "root:x:0:0:root:/root:/bin/sh\nnobody:x:65534:65534:nobody:/:/bin/false\npostgres:x:999:999::/var/lib/postgresql:/bin/sh\n",
			"etc/group":  "root:x:0:\nnogroup:x:65534:\npostgres:x:999:\n",
		},
	}
	applets, err := exec.CommandContext(ctx, root+"/bin/busybox", "--list").Output()
	for applet := range strings.FieldsSeq(string(applets)) {
		base.links["bin/"+applet] = "busybox"
	}
	delete(base.links, "bin/busybox")
	return base, err
}
