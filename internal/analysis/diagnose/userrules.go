package diagnose

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// A userRule is one item of a rules file.
type userRule struct {
	id, title, explanation, queryText string
	severity                          Severity
	query                             *index.Query
	atLeast                           int
	versions                          *semver.Constraints
	next                              []string
}

// ReadRules reads rules files, and the .yaml and .yml files of folders. Their ids must differ from the built-in rules'.
// An error names the file, line and cause.
func ReadRules(builtIn []*Rule, paths ...string) (rules []*Rule, err error) {
	rules = slices.Clone(builtIn)
	for _, path := range paths {
		files := []string{path}
		if listed, err := os.ReadDir(path); err == nil {
			files = nil
			for _, entry := range listed {
				if ext := filepath.Ext(entry.Name()); (ext == ".yaml" || ext == ".yml") && !strings.HasPrefix(entry.Name(), ".") {
					files = append(files, filepath.Join(path, entry.Name()))
				}
			}
			if len(files) == 0 {
				return nil, fmt.Errorf("%s: the folder holds no .yaml or .yml file", path)
			}
		}
		for _, file := range files {
			if rules, err = loadRulesFile(file, rules); err != nil {
				return nil, err
			}
		}
	}
	return rules[len(builtIn):], nil
}

type lineError struct {
	line  int
	cause string
}

func (e *lineError) Error() string { return fmt.Sprintf("%d: %s", e.line, e.cause) }

func errorAt(n *yaml.Node, format string, args ...any) error {
	return &lineError{line: n.Line, cause: fmt.Sprintf(format, args...)}
}

var yamlError = match.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)

func loadRulesFile(path string, rules []*Rule) ([]*Rule, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	documents := yaml.NewDecoder(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	for {
		var doc yaml.Node
		if err = documents.Decode(&doc); errors.Is(err, io.EOF) {
			return rules, nil
		} else if err == nil {
			rules, err = appendRules(rules, doc.Content[0])
		} else if m := yamlError.FindStringSubmatch(err.Error()); m != nil {
			line, _ := strconv.Atoi(m[1])
			err = &lineError{line: max(line, 1), cause: "not valid YAML: " + m[2]}
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%w", path, err)
		}
	}
}

func appendRules(rules []*Rule, list *yaml.Node) ([]*Rule, error) {
	if list.Kind != yaml.SequenceNode && list.Tag != "!!null" {
		return nil, errorAt(list, `a rules file is a list: start each rule with "- id: …"`)
	}
	for _, item := range list.Content {
		r, err := parseUserRule(item)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(rules, func(o *Rule) bool { return o.ID == r.id }) {
			return nil, errorAt(item, "the id %q is already taken", r.id)
		}
		rules = append(
			rules,
			&Rule{
				ID:           r.id,
				Summary:      r.title,
				LooksFor:     "What matches: " + r.queryText,
				Role:         Role{Layer: Mechanism},
				Run:          r.run,
				ReadsAllLogs: r.query.Names("source", "log"),
			},
		)
	}
	return rules, nil
}

var userRuleKeys = []string{"id", "severity", "title", "query", "atLeast", "versions", "explanation", "next"}

func parseUserRule(item *yaml.Node) (*userRule, error) {
	if item.Kind != yaml.MappingNode {
		return nil, errorAt(item, "a rule needs the keys id, severity, title and query")
	}
	r := &userRule{atLeast: 1}
	var seen []string
	for i := 0; i < len(item.Content); i += 2 {
		key, value := item.Content[i], cmp.Or(item.Content[i+1].Alias, item.Content[i+1])
		switch {
		case !slices.Contains(userRuleKeys, key.Value):
			return nil, errorAt(key, "unknown key %q; did you mean %s?", key.Value,
				cmp.Or(match.Closest(key.Value, userRuleKeys), "one of "+strings.Join(userRuleKeys, ", ")))
		case slices.Contains(seen, key.Value):
			return nil, errorAt(key, "%s is given twice", key.Value)
		case value.Kind != yaml.ScalarNode && key.Value != "next":
			return nil, errorAt(value, "%s must be text; put it in quotes", key.Value)
		case value.Kind == yaml.ScalarNode && strings.TrimSpace(value.Value) == "":
			continue
		}
		if err := r.set(key.Value, value); err != nil {
			return nil, errorAt(value, "%s: %v", key.Value, err)
		}
		seen = append(seen, key.Value)
	}
	for _, key := range userRuleKeys[:4] {
		if !slices.Contains(seen, key) {
			return nil, errorAt(item, "the rule has no %s", key)
		}
	}
	return r, nil
}

func (r *userRule) set(key string, value *yaml.Node) (err error) {
	switch text := strings.TrimSpace(value.Value); key {
	case "id":
		r.id = text
		if strings.ContainsAny(text, " \t\n") {
			return errors.New("must be one word")
		}
	case "title":
		r.title = text
	case "explanation":
		r.explanation = text
	case "severity":
		var known bool
		r.severity, known = ParseSeverity(text)
		if !known {
			return fmt.Errorf("%q is not info, warning or critical", text)
		}
	case "query":
		r.queryText = text
		r.query, err = index.ParseQuery(text)
	case "atLeast":
		if r.atLeast, err = strconv.Atoi(text); err != nil || r.atLeast < 1 {
			return fmt.Errorf("%q is not a number above 0", text)
		}
	case "versions":
		if r.versions, err = semver.NewConstraint(text); err != nil {
			return fmt.Errorf(`%q is not a range such as ">=4.12 <4.14"`, text)
		}
	case "next":
		r.next = []string{text}
		if value.Kind != yaml.ScalarNode && value.Decode(&r.next) != nil {
			return errors.New("must be a list of texts")
		}
	}
	return err
}

// appliesTo judges a nightly or a release candidate as its release. During an update, either version counts.
func (r *userRule) appliesTo(c index.Cluster) (applies, known bool) {
	for _, version := range []string{c.Version, c.Desired} {
		release, _, _ := strings.Cut(version, "-")
		if v, err := semver.NewVersion(release); err == nil {
			applies, known = applies || r.versions.Check(v), true
		}
	}
	return applies || !known, known
}

func (r *userRule) run(p *Pass) {
	f := &Finding{Severity: r.severity, Title: r.title, Explanation: r.explanation, Next: slices.Clone(r.next)}
	if r.versions != nil {
		applies, known := r.appliesTo(p.Cluster)
		if !applies {
			return
		} else if !known {
			f.Confidence = graph.Possible
			f.Explain("The archive does not give the cluster's version, and the rule is for %s.", r.versions)
		}
	}
	const mostCited, mostSubjects = 5, 50
	count := 0
	take := func(e *index.Entry) (cite bool) {
		count += e.Count
		f.During(e.Time, e.End)
		if len(f.Subjects) < mostSubjects {
			f.About(e.Object)
		}
		return len(f.Evidence) < mostCited
	}
	raw := r.query.Names("source", "log")
	if raw {
		for line := range p.search(p.SearchFor(r.query)) {
			if take(new(line.Entry())) {
				f.CiteLine(line, "In the log of %s", line.Log.Name())
			}
		}
	}
	matches := p.Matcher(r.query)
	for _, e := range p.Entries() {
		if (!raw || e.Source != index.SourceLog) && matches(e) && take(e) {
			f.Cite(e, "%s", strings.TrimSpace(e.Object.Short()+" "+e.Reason))
		}
	}
	if count >= r.atLeast {
		f.Over, f.Facts = p.Quiet(f.End) >= index.Recent, Facts{"count": count}
		if f.Explanation == "" {
			f.Explain("The rule's query matched %s.", prose.Count(count, "time"))
		}
		p.Report(f)
	}
}
