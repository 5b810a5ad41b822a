package layout

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index/internal/logline"
	"inquest/index/internal/yamlscan"
	"inquest/internal/base/match"
)

// The installer appends each of its runs to .openshift_install.log, and prints the same to the terminal without times.
// Where it gives up, it lists the conditions of the operators that are not as they should be.

var (
	installerSign = match.MustCompile(
		`(?m)(?:msg="?|^(?:DEBUG|INFO|ERROR|FATAL) +)(?:OpenShift Installer |Waiting up to \d+m0s|Cluster operator \S+ \w+ is \w+ with |` +
			`Bootstrap failed to complete|failed to initialize the cluster)`,
	)
	installerLine     = match.MustCompile(`^(?:(?:time="[^"]*" )?level=(\w+) msg=(.*)|(DEBUG|INFO|WARNING|ERROR|FATAL) +(.*))$`)
	operatorCondition = match.MustCompile(`(?s)^Cluster operator (\S+) (\w+) is (True|False|Unknown) with (\S*): ?(.*)`)
	// slip matches what a person does wrong at the prompt, and the failures of the commands that only look or clean up.
	slip = match.MustCompile(
		`(?i)unknown (?:command|flag|shorthand)|interrupt|invalid argument|failed to (?:fetch|load) (?:asset )?"?(?:Install Config|Metadata)|` +
			`accepts \d+ arg|loading kubeconfig|gather|to destroy|Failed while preparing|no such file or directory$`,
	)
	givesUp = match.MustCompile(
		`^Bootstrap failed to complete|^failed to (?:initialize the cluster|wait for bootstrapping|fetch Cluster)|^Cluster initialization failed|` +
			`^Cluster operators? .*(?:not stable|Error checking cluster operator)|^Error checking cluster operator`,
	)
)

// An installStage begins with a message. Reaching one overcomes the failures of those before it.
type installStage struct{ start, reason string }

var installStages = []installStage{
	{"Creating infrastructure resources", "CreatingInfrastructure"},
	{"for the Kubernetes API at", "WaitingForAPI"},
	{"for bootstrapping to complete", "WaitingForBootstrap"},
	{"Destroying the bootstrap resources", "BootstrapComplete"},
	{"It is now safe to remove the bootstrap resources", "BootstrapComplete"},
	{"for the cluster at", "WaitingForCluster"},
	{"to ensure each cluster operator has finished progressing", "WaitingForOperators"},
	{"Install complete!", "InstallComplete"},
}

// A message of the installer may go on over several lines.
type installerMessage struct {
	line        int
	time        string
	level, text string
}

func installerMessages(text string) (messages []installerMessage) {
	var lines logline.Scanner
	for lines.Reset(text, 1, false); lines.Next(); {
		found := installerLine.FindStringSubmatch(strings.TrimSpace(lines.Payload))
		if found == nil {
			continue
		}
		m := installerMessage{line: lines.Number, level: strings.ToLower(found[1] + found[3]), text: found[2] + found[4]}
		if unquoted, err := strconv.Unquote(m.text); err == nil {
			m.text = unquoted
		}
		if lines.Time > 0 {
			m.time = time.Unix(0, lines.Time).UTC().Format(time.RFC3339)
		}
		messages = append(messages, m)
	}
	return messages
}

// translateInstallerLog gives the stages and failures as events, and the operators as they were when the installer last gave up.
func translateInstallerLog(text string) (objects []*yamlscan.Draft, unread []Unread) {
	var operators []*yamlscan.Draft
	byName, reached, failed := map[string]*yamlscan.Draft{}, -1, false
	for _, m := range installerMessages(text) {
		stage := slices.IndexFunc(installStages, func(s installStage) bool { return m.level == "info" && strings.Contains(m.text, s.start) })
		found := operatorCondition.FindStringSubmatch(m.text)
		switch {
		case strings.HasPrefix(m.text, "OpenShift Installer "):
			byName, failed = map[string]*yamlscan.Draft{}, false // a new run, with a report of its own
		case stage > reached, stage == 0:
			reached, operators, failed = stage, nil, false
			objects = append(objects, installEvent(m, "Normal", installStages[stage].reason))
		case found != nil:
			if len(byName) == 0 {
				operators = nil
			}
			if byName[found[1]] == nil {
				byName[found[1]] = newObject(m.line, "config.openshift.io/v1", "ClusterOperator", "", found[1])
				operators = append(operators, byName[found[1]])
			}
			condition := byName[found[1]].Add(m.line, "status", "conditions")
			for i, key := range []string{"type", "status", "reason", "message"} {
				condition.Set(m.line, found[i+2], key)
			}
		case !failed && (givesUp.MatchString(m.text) || m.level == "fatal" && !slip.MatchString(m.text)):
			failed, objects = true, append(objects, installEvent(m, "Warning", "InstallFailed"))
		}
	}
	return append(objects, operators...), nil
}

func installEvent(m installerMessage, eventType, reason string) *yamlscan.Draft {
	e := newObject(m.line, "v1", "Event", "", "openshift-install."+strconv.FormatInt(int64(m.line), 16))
	e.Set(m.line, "Install", "involvedObject", "kind")
	e.Set(m.line, "openshift-install", "involvedObject", "name")
	e.Set(m.line, "openshift-install", "source", "component")
	for _, field := range [][2]string{{"type", eventType}, {"reason", reason}, {"message", m.text}, {"lastTimestamp", m.time}} {
		e.Set(m.line, field[1], field[0])
	}
	return e
}
