package index_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"inquest/index"
	. "inquest/internal/testing/testkit"
)

func inputCases(t *testing.T, folder string) []string {
	t.Helper()
	paths, err := filepath.Glob(CasePath(t, "input/"+folder) + "/*")
	Must(t, err)
	Equal(t, "there are cases", len(paths) > 3, true)
	return paths
}

func checkBoom(t *testing.T, name string, ix *index.Index, when string) {
	t.Helper()
	Equal(t, name, told(t, ix, "sev:error", func(e *index.Entry) string { return e.Time.String() + " " + e.Message }), []string{when + " boom"})
	Equal(t, "problems of "+name, ix.Problems, nil)
	for line, err := range ix.Search(t.Context(), index.Search{Logs: ix.Logs, Match: func(l *index.Line) bool { return l.Severity == index.Error }}) {
		Must(t, err)
		Equal(t, name+" when read again", line.Time.String()+" "+line.Message(), when+" boom")
	}
}

func TestJournalsAsPeopleSaveThem(t *testing.T) {
	for _, path := range inputCases(t, "journals") {
		checkBoom(t, filepath.Base(path), Open(t, index.Options{}, path), "2023-02-09 06:00:00Z")
	}
	const boom = " n1 kubelet[1]: E0301 03:00:00.100000 1 a.go:1] boom\n"
	for name, text := range map[string]string{
		"west, over the end of February": "-- Journal begins at Tue 2023-02-28 20:00:00 PST. --\nFeb 28 19:00:00" + boom,
		"a zone by number":               "Wed 2023-03-01 06:00:00 +03" + boom,
		"China, by klog's own time":      "-- Logs begin at Wed 2023-03-01 10:00:00 CST. --\nMar 01 11:00:00" + boom,
		"short-full in China":            "Wed 2023-03-01 11:00:00 CST" + boom,
		"a zone that a message shows":    "Mar 01 08:29:00 n1 crio[2]: time=\"2023-03-01 02:59:00.1Z\" level=info msg=up\nMar 01 08:30:00" + boom,
		"a year that began since":        "Dec 31 23:00:00 n1 crio[2]: time=\"2022-12-31T23:00:00Z\" level=info msg=up\nMar 01 03:00:00" + boom,
		"short-iso":                      "2023-03-01T04:00:00+0100" + boom,
		"short-unix":                     "1677639600.100000" + boom,
		"JSON with bytes":                `{"MESSAGE":[98,111,111,109],"PRIORITY":"2","_HOSTNAME":"n1","__REALTIME_TIMESTAMP":"1677639600000000"}` + "\n",
	} {
		checkBoom(t, name, fromStdin(t, text), "2023-03-01 03:00:00Z")
	}
	ix := fromStdin(t, "-- Logs begin at Wed 2023-03-01 10:00:00 CST. --\nMar 01 11:00:00 n1 sshd[1]: hello\n")
	Equal(t, "a guessed zone is listed", fmt.Sprint(ix.Damaged(), strings.Contains(ix.Problems[0].Message, "UTC-06:00")), "false true")
}

func TestAJournalAcrossAChangeOfSummerTime(t *testing.T) {
	const spring = "-- Logs begin at Sat 2023-03-25 20:00:00 CET, end at Sun 2023-03-26 05:00:00 CEST. --\n"
	const autumn = "-- Logs begin at Sat 2023-10-28 20:00:00 CEST, end at Sun 2023-10-29 05:00:00 CET. --\n"
	plain := func(times ...string) (text string) {
		for _, when := range times {
			text += when + " n1 sshd[1]: hello\n"
		}
		return text
	}
	klog := func(local, utc string) string { return local + " n1 kubelet[1]: I" + utc + ".000000 1 a.go:1] hello\n" }
	for name, c := range map[string]struct{ text, want string }{
		"spring":               {spring + plain("Mar 26 01:59:00", "Mar 26 03:01:00"), "00:59 01:01"},
		"only the start":       {"-- Journal begins at Sat 2023-03-11 20:00:00 EST. --\n" + plain("Mar 12 01:59:00", "Mar 12 03:01:00"), "06:59 07:01"},
		"autumn, by order":     {autumn + plain("Oct 29 01:50:00", "Oct 29 02:40:00", "Oct 29 02:10:00", "Oct 29 02:50:00", "Oct 29 03:05:00"), "23:50 00:40 01:10 01:50 02:05"},
		"autumn, by a message": {autumn + plain("Oct 29 02:31:00") + klog("Oct 29 02:32:00", "1029 01:32:00"), "01:31 01:32"},
		"Chicago":              {"-- Logs begin at Sat 2023-03-11 20:00:00 CST, end at Sun 2023-03-12 05:00:00 CDT. --\n" + plain("Mar 12 01:59:00", "Mar 12 03:01:00"), "07:59 08:01"},
		"Arizona has none":     {"-- Logs begin at Sat 2023-03-11 20:00:00 MST, end at Sun 2023-03-12 05:00:00 MST. --\n" + plain("Mar 12 01:59:00", "Mar 12 03:01:00"), "08:59 10:01"},
		"short-full":           {plain("Sun 2023-03-12 01:59:00 CST", "Sun 2023-03-12 03:01:00 CDT"), "07:59 08:01"},
		"no header": {
			"Mar 26 01:58:00 n1 crio[2]: time=\"2023-03-26 00:58:00.1Z\" level=info msg=up\n" + klog("Mar 26 01:59:00", "0326 00:59:00") +
				plain("Mar 26 03:01:00") + klog("Mar 26 03:02:00", "0326 01:02:00") + plain("Mar 26 04:00:00"),
			"00:58 00:59 01:01 01:02 02:00",
		},
	} {
		ix := fromStdin(t, c.text)
		var got []string
		for line, err := range ix.Search(t.Context(), index.Search{Logs: ix.Logs, Match: func(l *index.Line) bool { return !strings.HasPrefix(l.Raw, "--") }}) {
			Must(t, err)
			got = append(got, line.Time.UTC().Format("15:04"))
		}
		Equal(t, name, strings.Join(got, " "), c.want)
		Equal(t, "problems of "+name, ix.Problems, nil)
	}
}

func TestPastedOutput(t *testing.T) {
	check := func(name string, ix *index.Index, want string) {
		t.Helper()
		var got []string
		for _, n := range ix.Nodes {
			v, err := n.Decode()
			Must(t, err)
			got = append(got, v.Text("metadata", "name"))
		}
		Equal(t, name, strings.Join(got, " "), want)
		for _, p := range ix.Problems {
			Equal(t, name+": "+p.Message, strings.HasPrefix(p.Message, "nothing in the input has a year"), true)
		}
	}
	for _, path := range inputCases(t, "pasted") {
		check(filepath.Base(path), Open(t, index.Options{}, path), "a")
	}
	yaml := func(name string) string { return "apiVersion: v1\nkind: Node\nmetadata:\n  name: " + name + "\n" }
	json := func(name string) string {
		return "{\n    \"apiVersion\": \"v1\",\n    \"kind\": \"Node\",\n    \"metadata\": {\"name\": \"" + name + "\"}\n}\n"
	}
	const list = "apiVersion: v1\nitems:\n- apiVersion: v1\n  kind: Node\n  metadata:\n    name: a\n"
	for name, text := range map[string]string{
		"two commands":     "me@laptop:~/case$ oc get no a -o yaml\n" + yaml("a") + "me@laptop:~/case$ oc get no b -o yaml\n" + yaml("b") + "me@laptop:~/case$ ",
		"JSON":             "[root@bastion ~]# oc get no a -o json\n" + json("a") + "[root@bastion ~]# oc get no b -o json\n" + json("b") + "[root@bastion ~]# ",
		"a root prompt":    "# oc get no a b -o json\n" + json("a") + json("b"),
		"PowerShell":       "PS C:\\case> oc get no -o yaml\r\n" + strings.ReplaceAll(yaml("a")+"---\n"+yaml("b"), "\n", "\r\n") + "PS C:\\case> ",
		"a message":        "Hello,\n\nhere is the first:\n```yaml\n" + yaml("a") + "```\nAnd the second: it looks fine.\n```\n" + yaml("b") + "```\nThanks\n",
		"a ticket":         "See:\n{code:json}\n" + json("a") + "{code}\nand\n{code}\n" + json("b") + "{code}\n",
		"a list, and more": "$ oc get no -o yaml\n" + list + "kind: List\nsh-4.4# oc get no b -o yaml\n" + yaml("b"),
		"an indented list": "  " + strings.ReplaceAll(list+"- apiVersion: v1\n  kind: Node\n  metadata:\n    name: b\nkind: List", "\n", "\n  "),
	} {
		check(name, fromStdin(t, text), "a b")
	}
}

func TestWhatWasNotReadIsListed(t *testing.T) {
	ix := Index(t, textFiles(map[string]string{
		"node.yaml":      "apiVersion: v1\nkind: Node\nmetadata:\n  name: a\n",
		"mail.txt":       "Dear support\n> apiVersion: v1\n> kind: Pod\n",
		"thing.json":     `{"metadata":{"name":"b"}}`,
		"access.txt":     "192.0.2.1 - - [09/Feb/2023:06:00:00 +0000] GET /\n192.0.2.1 - - [09/Feb/2023:06:00:01 +0000] GET /\n",
		"system.journal": "LPKSHHRH\x00\x00\x00",

		"readme.txt": "Nothing of a cluster.\n", "number.json": "42\n", "text.json": `"done"`, "null.json": "null",
		"names.json": `{"items":["a","b"]}`, "counts.json": `{"items":[1,-2.5e3,null]}`, "steps.json": `[{"kind":"build"}]`,
	}))
	var listed []string
	for _, p := range ix.Problems {
		if strings.HasPrefix(p.Message, "not read") {
			listed = append(listed, p.File)
		}
	}
	Equal(t, "listed", listed, []string{"access.txt", "mail.txt", "system.journal", "thing.json"})
	Equal(t, "damage", ix.Damaged(), false)
}
