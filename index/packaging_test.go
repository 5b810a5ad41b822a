package index_test

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"
	"gopkg.in/yaml.v3"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/base/scanplan"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

// rewrite passes each file through change, which adds what should stand in its place.
func rewrite(files demo.Files, change func(out demo.Files, name string, content []byte)) demo.Files {
	out := demo.Files{}
	for name, content := range files {
		change(out, name, content)
	}
	return out
}

func renamed(files demo.Files, old, replacement string) demo.Files {
	return rewrite(files, func(out demo.Files, name string, content []byte) {
		out[strings.ReplaceAll(name, old, replacement)] = content
	})
}

func merged(all ...demo.Files) demo.Files {
	out := demo.Files{}
	for _, files := range all {
		maps.Copy(out, files)
	}
	return out
}

// resaved converts the files that end in suffix.
func resaved(files demo.Files, suffix string, convert func([]byte) []byte) demo.Files {
	return rewrite(files, func(out demo.Files, name string, content []byte) {
		out[name] = content
		if strings.HasSuffix(name, suffix) {
			out[name] = convert(content)
		}
	})
}

func shuffledTar(t *testing.T, files demo.Files) []byte {
	var out bytes.Buffer
	tw, names := tar.NewWriter(&out), files.Paths()
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for _, name := range names {
		Must(t, tw.WriteHeader(&tar.Header{Name: "./" + name, Size: int64(len(files[name]))}))
		_, err := tw.Write(files[name])
		Must(t, err)
	}
	Must(t, tw.Close())
	return out.Bytes()
}

// rotate moves the first two thirds of each pod log to a gzipped CRI file, and keeps the last two thirds.
func rotate(t *testing.T) func(demo.Files, string, []byte) {
	return func(out demo.Files, name string, content []byte) {
		out[name] = content
		if path.Base(name) != "current.log" {
			return
		}
		lines := strings.SplitAfter(string(content), "\n")
		keep := len(lines) / 3
		for keep > 0 && lines[keep][:30] == lines[keep-1][:30] { // lines of one instant stay together
			keep--
		}
		var rotated string
		for _, line := range lines[:2*len(lines)/3] {
			rotated += strings.Replace(line, "Z ", "+00:00 stderr F ", 1)
		}
		out[name], out[path.Dir(name)+"/rotated/0.log.20230209-010000.gz"] = []byte(strings.Join(lines[keep:], "")), Gzip(t, []byte(rotated))
	}
}

func TestEveryPackagingGivesTheSameEntries(t *testing.T) {
	files := Scenario(t, "D", 1).Files()
	whole := Tar(t, files)
	file := func(content []byte) string { return File(t, "must-gather.tar", content) }
	packed := func(files demo.Files) string { return file(Tar(t, files)) }
	reformat := func(marshal func(any) ([]byte, error)) string {
		return packed(resaved(files, ".yaml", func(content []byte) []byte {
			var v any
			Must(t, yaml.Unmarshal(content, &v))
			content, err := marshal(v)
			Must(t, err)
			return content
		}))
	}
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		return packed(resaved(files, "", func(content []byte) []byte {
			content, err := unicode.UTF16(order, bom).NewEncoder().Bytes(content)
			Must(t, err)
			return content
		}))
	}
	ways := map[string]string{
		"folder":              Folder(t, files),
		"shuffled, ./ prefix": file(shuffledTar(t, files)),
		"gzip named .tar":     file(Gzip(t, whole)),
		"multi-member gzip":   file(append(Gzip(t, whole[:70_001]), Gzip(t, whole[70_001:])...)),
		"zstd":                file(Compress(t, whole, func(w io.Writer) (*zstd.Encoder, error) { return zstd.NewWriter(w) })),
		"xz":                  file(Compress(t, whole, xz.NewWriter)),
		"zip":                 file(Zip(t, files, 0)),
		"zip from Windows":    file(Zip(t, renamed(files, "/", `\`), 0)),
		"tarball in a zip":    file(Zip(t, demo.Files{"case/mg.tar.gz": Gzip(t, whole)}, 0)),
		"zip in a tarball":    file(Gzip(t, Tar(t, demo.Files{"mg.zip": Zip(t, files, 0)}))),
		"tarball in a folder": Folder(t, demo.Files{"mg.tar": whole}),
		"no wrapper":          packed(renamed(files, demo.Root, "")),
		"more wrappers":       packed(renamed(files, demo.Root, "a/b/node-1/"+demo.Root)),
		"two image folders":   packed(merged(files, renamed(files, "made-up-image", "other-image"))),
		"inspect beside it":   packed(merged(files, renamed(files, "made-up-image", "inspect.local.2"))),
		"leftovers": packed(merged(files, rewrite(files, func(out demo.Files, name string, _ []byte) {
			for _, litter := range []string{"__MACOSX/" + name, path.Dir(name) + "/._" + path.Base(name), path.Dir(name) + "/Thumbs.db"} {
				out[litter] = []byte("\x00\x05")
			}
		}))),
		"insecure repeats": packed(merged(files, renamed(files, ".log", ".insecure.log"))),
		"rotated logs":     packed(rewrite(files, rotate(t))),
		"only pod files":   packed(resaved(files, "core/pods.yaml", func([]byte) []byte { return nil })),
		"BOM":              Folder(t, resaved(files, "", func(b []byte) []byte { return append([]byte("\ufeff"), b...) })),
		"CRLF":             packed(resaved(files, "", func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n")) })),
		"no final newline": packed(resaved(files, "", func(b []byte) []byte { return bytes.TrimSuffix(b, []byte("\n")) })),
		"comments": packed(
			resaved(files, ".yaml", func(b []byte) []byte { return slices.Concat([]byte("# saved by hand\n"), b, []byte("# end\n---\n")) }),
		),
		"UTF-16":           utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":         utf16(unicode.BigEndian, unicode.UseBOM),
		"indented lists":   reformat(yaml.Marshal),
		"JSON named .yaml": reformat(func(v any) ([]byte, error) { return json.MarshalIndent(v, "", "\t") }),
		"JSON on one line": reformat(json.Marshal),
		"flow style":       reformat(func(v any) ([]byte, error) { return inFlowStyle(v) }),
	}
	if bzip2, err := exec.Command("bzip2", "-c", file(whole)).Output(); err == nil {
		ways["bzip2"] = file(bzip2)
	} else {
		t.Run("bzip2", func(t *testing.T) { Missing(t, "bzip2") })
	}
	want := lines(Index(t, files), false)
	for way, path := range ways {
		t.Run(way, func(t *testing.T) {
			ix := Open(t, index.Options{Plan: scanplan.Plan{KeepLogs: []string{}}, Read: archive.Options{Workers: 4, Memory: 40 << 10}}, path)
			Equal(t, "problems", ix.Problems, nil)
			Equal(t, "entries", lines(ix, false), want)
		})
	}
}

func inFlowStyle(v any) ([]byte, error) {
	var node yaml.Node
	if err := node.Encode(v); err != nil {
		return nil, err
	}
	node.Style = yaml.FlowStyle
	return yaml.Marshal(&node)
}

// asHyperShift moves pod logs to where HyperShift's dump puts them.
func asHyperShift(files demo.Files, root string) demo.Files {
	return rewrite(renamed(files, demo.Root, root), func(out demo.Files, name string, content []byte) {
		if before, rest, ok := strings.Cut(name, "/pods/"); ok && strings.HasSuffix(name, ".log") {
			parts := strings.Split(rest, "/")
			name = before + "/core/pods/logs/" + parts[0] + "-" + parts[1] + map[string]string{"previous.log": "-previous"}[path.Base(name)] + ".log"
		}
		out[name] = content
	})
}

func TestTwoClustersAreNeverMixed(t *testing.T) {
	outer, hosted := Scenario(t, "D", 1).Files(), Scenario(t, "C", 2).Files()
	dump := File(t, "dump.tar", Tar(t, merged(asHyperShift(outer, ""), asHyperShift(hosted, "hostedcluster-guest/"))))
	refused := func(names []string, paths ...string) {
		_, err := index.Open(t.Context(), paths, index.Options{})
		for _, name := range append(names, Index(t, outer).Cluster.ID, Index(t, hosted).Cluster.ID) {
			if !errors.Is(err, index.ErrSeveralClusters) || !strings.Contains(err.Error(), name) {
				t.Errorf("got %v, want a refusal that names %s", err, name)
			}
		}
	}
	refused([]string{"hostedcluster-guest", "--root"}, dump)
	refused([]string{"other.tar"}, Folder(t, outer), File(t, "other.tar", Tar(t, hosted)))
	Equal(t, "the outer cluster", lines(Open(t, index.Options{Root: "."}, dump), false), lines(Index(t, outer), false))
	Equal(t, "the hosted cluster", lines(Open(t, index.Options{Root: "hostedcluster-guest"}, dump), false), lines(Index(t, hosted), false))
}

func TestWithMergesAnEarlierGather(t *testing.T) {
	earlier, later := Scenario(t, "crash-loop", 0), demo.New(0, "4.14.8")
	later.Now = later.Ago(-120)
	later.Object("ClusterOperator", "", "console")["metadata"].(demo.Map)["resourceVersion"] = "90000"
	later.AddPod("openshift-console", "downloads-new", "downloads", later.Masters[0], later.Ago(30))
	ix := Open(t, index.Options{}, Folder(t, later.Files()), Folder(t, earlier.Files()))
	checkInvariants(t, ix)
	Equal(t, "the operator now", ix.Operator("console").Degraded().Status, "False")
	Equal(t, "its earlier condition", Filter(t, ix, "name:console condition:Degraded status:True reason:Deployment*")[0].Origin.Archive, 1)
	Equal(t, "a pod that has since gone is still current",
		slices.ContainsFunc(ix.Pods, func(p *index.Pod) bool { return strings.HasPrefix(p.Name, "downloads-proxy") }), false)
	Equal(t, "log entries are doubled", len(Filter(t, ix, "source:log unit:kubelet")), len(Filter(t, Index(t, earlier.Files()), "source:log unit:kubelet")))
}

func TestLooseFilesUnderAnyNames(t *testing.T) {
	files := Scenario(t, "D", 0).Files()
	var log []byte
	for name, content := range files {
		if strings.HasSuffix(name, "previous.log") {
			log = content
		}
	}
	ix := Index(t, demo.Files{
		"co.txt":    files[demo.Root+"cluster-scoped-resources/config.openshift.io/clusteroperators/etcd.yaml"],
		"output":    log,
		"notes.txt": []byte("call back\n"),
	})
	Equal(t, "operators, panics, problems", [3]int{len(ix.Operators), len(Filter(t, ix, "reason:Panic")), len(ix.Problems)}, [3]int{1, 1, 0})
	Equal(t, "a single log", len(Filter(t, Open(t, index.Options{}, File(t, "operator.log", log)), "reason:Panic")), 1)
}
