package ignition_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"inquest/index"
	"inquest/internal/demo"
	"inquest/internal/kube/ignition"
	. "inquest/internal/testing/testkit"
)

func filesOf(t *testing.T, ix *index.Index, name string) map[string]ignition.File {
	v, err := ix.Object(index.RefTo("MachineConfig", "", name)).Decode()
	Must(t, err)
	files := map[string]ignition.File{}
	for _, f := range ignition.Files(v) {
		files[f.Path] = f
	}
	return files
}

func TestCompressionIsAsStated(t *testing.T) {
	files := filesOf(t, Open(t, index.Options{}, CasePath(t, "modern/ignition.tar.gz")), "99-x")
	Equal(t, "percent-encoded gzip", files["/etc/percent-gzip"].Content, "hello\n")
	Equal(t, "base64 gzip", files["/etc/b64-gzip"].Content, "hello\n")
	Equal(t, "a file that is itself gzip", strings.HasPrefix(files["/etc/really.gz"].Content, "[binary: 26 bytes"), true)
	Equal(t, "a masked unit", files["/etc/systemd/system/chronyd.service"].State, "masked")
}

func TestFilesAndUnits(t *testing.T) {
	bomb := base64.StdEncoding.EncodeToString(Gzip(t, make([]byte, 17<<20)))
	files := filesOf(t, Index(t, demo.Files{"mc.yaml": []byte(`
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata: {name: a}
spec:
  config:
    storage:
      files:
      - {path: /plain, mode: 420, contents: {source: "data:,a+b%20c"}}
      - {path: /unpadded, contents: {source: "data:text/plain;charset=utf-8;base64,YQ"}}
      - {path: /empty}
      - {path: /remote, contents: {source: "https://example.com/a,b"}}
      - {path: /not-gzip, contents: {source: "data:,not%20packed%20at%20all", compression: gzip}}
      - {path: /bomb, contents: {source: "data:;base64,` + bomb + `", compression: gzip}}
    systemd:
      units:
      - {name: a.service, enabled: true, contents: "[Unit]"}
      - {name: b.service, enabled: false}
      - {name: c.service, dropins: [{name: 10.conf, contents: "[Service]"}]}
`)}), "a")
	got := map[string]string{}
	for path, f := range files {
		got[strings.TrimPrefix(path, "/etc/systemd/system/")] = f.Type + "|" + f.State + "|" + f.Content
	}
	Equal(t, "files", got, map[string]string{
		"/plain":              "file|0644|a+b c",
		"/unpadded":           "file||a",
		"/empty":              "file||",
		"/remote":             "file||[not decoded: it is fetched from elsewhere]",
		"/not-gzip":           "file||[not decoded: gzip: invalid header]",
		"/bomb":               "file||[not decoded: it unpacks to more than 16 MiB]",
		"a.service":           "unit|enabled|[Unit]",
		"b.service":           "unit|disabled|[disabled; its text is left as it is]",
		"c.service.d/10.conf": "drop-in||[Service]",
	})
}

func TestAURLAloneIsUnpackedByItsFirstBytes(t *testing.T) {
	text, err := ignition.DecodeURL("data:;base64," + base64.StdEncoding.EncodeToString(Gzip(t, []byte("secret"))))
	Must(t, err)
	Equal(t, "content", text, "secret")
}
