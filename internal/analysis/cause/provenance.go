package cause

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
	"inquest/internal/kube"
)

// An occurrence is a term in a field of an object: in its value or, for a name, in its key.
type occurrence struct {
	path kube.Path
	// line is set where the value is a file.
	line string
	// whole is set where the term is all of the value, and name where it is the key or a variable's name.
	whole, name bool
}

// splitTerms calls found for each word of a text, and for the parts of those that are addresses, paths or assignments.
func splitTerms(text string, found func(term string, part bool)) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`\\,;()[]{}<>|$‘’", r) }) {
		if word = strings.TrimRight(word, ".:!?"); word == "" {
			continue
		}
		found(word, false)
		if bare := strings.TrimLeft(word, "-"); strings.ContainsAny(word, ":=@") || bare != word {
			for part := range strings.FieldsFuncSeq(strings.Replace(bare, "://", ":", 1), func(r rune) bool { return r == ':' || r == '=' || r == '@' }) {
				found(part, true)
				if host, path, ok := strings.Cut(part, "/"); ok && host != "" && strings.Contains(word, "://") {
					found(host, true)
					found("/"+path, true)
				}
			}
		}
	}
}

// splitWords calls found for each lower-case word of an identifier such as maxPoolSize or DB_HOST.
func splitWords(name string, found func(word string)) {
	start := 0
	for i := 0; i <= len(name); i++ {
		isLetter := i < len(name) && name[i]|0x20 >= 'a' && name[i]|0x20 <= 'z'
		if !isLetter || i > start && name[i] < 'a' && (name[i-1] >= 'a' || i+2 < len(name) && name[i+1] >= 'a') {
			if i > start {
				found(singular(strings.ToLower(name[start:i])))
			}
			if start = i; !isLetter {
				start++
			}
		}
	}
}

func singular(word string) string {
	if len(word) > 4 && !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") {
		return strings.TrimSuffix(word, "s")
	}
	return word
}

// wordMark starts the terms that are words of a name, to keep them apart from values.
const wordMark = "~"

// occurrences returns where a term stands in the object.
func (o *object) occurrences(term string) []occurrence {
	if o.terms == nil {
		o.terms = map[string][]occurrence{}
		for _, path := range o.fields {
			o.indexField(path)
		}
	}
	return o.terms[term]
}

func (o *object) indexField(path kube.Path) {
	const longestFile = 32 << 10
	add := func(term string, at occurrence) {
		if known := o.terms[term]; len(known) == 0 || known[len(known)-1].path.Value() != path.Value() || known[len(known)-1].line != at.line {
			o.terms[term] = append(known, at)
		}
	}
	step, text := last(path), path.Value().Text()
	if len(path) > 1 && (!step.Item || path[len(path)-2].Name == "env" || step.By == "name" && o.ref.Group == configGroup) {
		add(step.Name, occurrence{path: path, name: true})
		splitWords(step.Name, func(word string) { add(wordMark+word, occurrence{path: path, name: true}) })
	}
	isItemsName := len(path) > 1 && path[len(path)-2].Item && path[len(path)-2].By == "name" && step.Name == "name"
	if text == "" || isItemsName || o.ref.Kind == "Secret" || len(text) > longestFile || strings.Contains(text, "-----BEGIN") {
		return
	}
	isFile := strings.Contains(strings.TrimSpace(text), "\n")
	if !isFile {
		add(text, occurrence{path: path, whole: true})
	}
	for line := range strings.Lines(text) {
		at := occurrence{path: path}
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			continue
		} else if isFile {
			at.line = line
		}
		splitTerms(line, func(term string, _ bool) {
			if add(term, at); strings.HasPrefix(term, "/") && strings.Contains(term, ".") { // an error may give a file without its folder
				add(term[strings.LastIndexByte(term, '/')+1:], at)
			}
		})
		if isFile || strings.HasPrefix(line, "-") {
			name := strings.TrimLeft(line, `-"`)
			name = name[:strings.IndexAny(name+"=", " :=")]
			splitWords(name, func(word string) { add(wordMark+word, at) })
		}
	}
}

func (in *Investigator) fieldWith(r index.Ref, at occurrence) Field {
	field := in.field(r, at.path)
	if at.line != "" && r.Kind != "MachineConfig" {
		field.Value = at.line
	}
	return field
}

// A term is a part of an error that may have been set somewhere.
type term struct {
	text string
	// weight is how unlikely it is to stand in the error, and in a field, by chance.
	weight float64
	origin index.Origin
}

var (
	quotedText = match.MustCompile("[\"'`‘]([^\"'`’\\\\]{1,120})\\\\?[\"'`’]")
	nestedText = match.MustCompile(`\\"([^"\\]{1,120})\\"`)
	// request matches what a server adds to an error to say whom it was serving.
	request = match.MustCompile(
		`, client: [\d.:a-f]+, server: [^,]*(?:, request: "[^"]*")?|, host: "[^"]*"|^[^=]*?\b(?:path|uri|route)="?/\S* (?:error|err)=`,
	)
	timeLike = match.MustCompile(`^\d{4}[-/]\d\d|^\d\d:\d\d`)
	advice   = match.MustCompile(`\. (?:Please )?[uU]se .* instead.*`)
	fileAt   = match.MustCompile(`(/[\w./-]+?)"?(?::|,? line |\.\w+:)(\d+)`)
)

// commonplace are the words of errors and fields that say nothing of which field is meant.
var commonplace = strings.Fields(`true false default http https tcp udp TCP HTTP name value type error Error failed cluster spec data none
	localhost 127.0.0.1 0.0.0.0 Always status container pod node service config file server host port path openshift operator the with
	from for not and ignition password apiVersion kind metadata key time request version image message reason /dev/stderr /dev/stdout GET POST python python3 /bin/sh`)

func termsOf(s *symptom) (terms []term) {
	best := map[string]int{}
	add := func(text string, weight float64, c complaint) {
		own := text == s.object.Namespace || text == s.container || text == s.object.Name || strings.HasPrefix(s.object.Name, text+"-")
		if own || text == "/" || strings.Contains(text, "REDACTED") || text == wordMark+"redacted" || text == c.call.Port && c.call.Fault == errtext.Timeout ||
			slices.Contains(commonplace, strings.TrimPrefix(text, wordMark)) && !strings.Contains(c.Text, "'"+text+"'") || timeLike.MatchString(text) {
			return
		}
		if i, known := best[text]; !known {
			best[text], terms = len(terms), append(terms, term{text, weight * c.weight, c.Origin})
		} else {
			terms[i].weight = max(terms[i].weight, weight*c.weight)
		}
	}
	for _, c := range s.complaints {
		// Whom a call went to is in its error whether or not that is the fault.
		c.Text = request.ReplaceAllString(advice.ReplaceAllString(errtext.WithoutMountCommand(c.Text), ""), "")
		unknown := c.call.Fault == errtext.NoName && !slices.ContainsFunc(s.callees, func(to callee) bool { return to.call.Host == c.call.Host })
		damp := 1.0
		switch {
		case c.isOfProbe(), strings.Contains(c.lower, "kube-probe/"), strings.Contains(c.lower, " quota: "), strings.Contains(c.lower, " usage per "),
			s.health.Problem == graph.PodNoImage, s.health.Problem == graph.PodUnscheduled:
			continue // these repeat the spec, right or wrong
		case s.object.Kind == "ClusterVersion", strings.Contains(c.lower, "webhook "), strings.Contains(c.lower, "is forbidden: user"):
			damp = 0.35
		case c.call.Fault != errtext.NoCall && !unknown && c.call.Host != "":
			damp = 0.5
		}
		for _, found := range slices.Concat(quotedText.FindAllStringSubmatch(c.Text, 12), nestedText.FindAllStringSubmatch(c.Text, 12)) {
			add(found[1], damp, c)
		}
		splitTerms(c.Text, func(text string, part bool) {
			isFlag := part && strings.Contains(c.Text, " -"+text) || strings.Contains(c.Text, " --"+text)
			add(text, damp*either(isFlag && len(text) > 2, 0.85, rarity(text)), c)
			if folder := path.Dir(text); strings.HasPrefix(text, "/") && len(folder) > 4 && c.call.Fault == errtext.NoCall {
				add(folder, 0.8*damp, c) // a program joins a setting and a name of its own
			}
		})
		if unknown {
			add(c.call.Host, 1, c)
		}
		splitWords(c.Text+" "+s.health.Reason, func(word string) {
			if len(word) > 2 && c.weight >= min(s.complaints[0].weight, 0.75) && !strings.Contains(c.lower, "is forbidden: user") {
				add(wordMark+word, 1, c)
			}
		})
	}
	return terms
}

// rarity tells a name, number or path from a word of prose.
func rarity(text string) float64 {
	switch {
	case len(text) < 3:
		return 0.15
	case strings.ContainsAny(text, "0123456789/_.%-") || strings.ToLower(text[1:]) != text[1:] && strings.ToUpper(text) != text:
		return 0.85
	}
	return 0.3
}

// provenance proposes the fields that hold what the errors quote, or that are named like what they speak of.
func provenance(q *inquiry) {
	terms := q.terms
	for _, r := range q.reads {
		if r.Kind == "ClusterOperator" || (r.Kind == "Node" || r.Kind == "ClusterVersion" || r.Kind == "Service") && r != q.object ||
			r != q.holder && r == graph.WorkloadOf(q.Graph, q.holder) {
			continue
		}
		o, nearness := q.read(r), max(q.nearness[r], 0.7)
		spoken := map[*index.Value]int{}
		for _, t := range terms {
			found := o.occurrences(t.text)
			for _, at := range found[:min(len(found), 8)] {
				if slices.ContainsFunc(at.path, isProbeStep) { // no program reads it, and the kubelet's errors have a source of their own
					continue
				}
				if word, isWord := strings.CutPrefix(t.text, wordMark); isWord {
					spoken[at.path.Value()]++
					strength := min(0.3*float64(spoken[at.path.Value()]), 0.75) * t.weight * nearness
					q.suspect(q.fieldWith(r, at), Governs, strength, "the error speaks of %q", word)
					continue
				}
				strength := t.weight * nearness / math.Sqrt(float64(len(found)))
				switch {
				case at.whole && slices.ContainsFunc(q.Needs(r), func(e graph.Edge) bool { return e.To.Name == t.text && q.Object(e.To) != nil }),
					at.whole && (last(at.path).Name == "volumeName" || len(at.path) > 1 && at.path[1].Name == "claimRef"):
					strength *= 0.3 // it names what is there
				case at.path[0].Name == "metadata" && !at.name, slices.ContainsFunc(at.path, isLabelsStep), last(at.path).Name == "type":
					strength *= 0.4
				case at.name && !isLeaf(at.path) && !last(at.path).Item, at.name && strings.Contains(at.path.Value().Text(), "\n"):
					strength *= 0.6
				case !at.whole && !at.name:
					strength *= 0.85
				}
				q.suspect(q.fieldWith(r, at), Quoted, strength, "the error quotes %s", t.text).Signals[0].Origin = t.origin
			}
		}
		nearMisses(q, o, terms)
		notANumber(q, o)
		spelledOut(q, o, nearness)
		if isNamed := len(r.Name) > 3 && r.Name != "cluster" && r.Name != "default" && q.names(r.Name); isNamed && r != q.object && !q.isOwn(r) {
			q.suspect(q.whole(r), Quoted, 0.45, "the error names it")
		}
	}
	filesNamed(q)
}

var (
	numberError = match.MustCompile(`atoi|parse(?:int|float|uint)|numberformat|literal for int|to float|(?:invalid|not an?|expected an?) (?:number|integer)`)
	numberName  = match.MustCompile(`(?i)port|size|count|max|min|limit|timeout|interval|seconds|workers|threads|retries|[_.-][mkg][bs]\b`)
)

// notANumber tells, among the settings that hold what an error could not read as a number, those that are named like one.
func notANumber(q *inquiry, o *object) {
	if !slices.ContainsFunc(q.complaints, func(c complaint) bool { return numberError.MatchString(c.lower) }) {
		return
	}
	for _, t := range q.terms {
		for _, at := range o.occurrences(t.text) {
			if t.weight > 0.7 && !at.name && isProgramSetting(o.ref, at.path) &&
				numberName.MatchString(cmp.Or(at.line, at.path[max(len(at.path)-2, 0):].String())) {
				q.suspect(q.fieldWith(o.ref, at), Governs, 0.8*t.weight, "its name calls for a number")
			}
		}
	}
}

// spelledOut proposes the fields whose names an error gives as prose, as it does bearerTokenFile in "bearer token file".
func spelledOut(q *inquiry, o *object, nearness float64) {
	for key, paths := range o.byKey {
		if len(key) < 8 || strings.ToLower(key) == key || paths[0][0].Name != "spec" || q.holder.Name != "" {
			continue
		}
		var words []string
		splitWords(key, func(word string) { words = append(words, word) })
		for _, path := range paths[:min(len(paths), 4)] {
			q.suspect(
				q.field(o.ref, path),
				Quoted,
				0.7*nearness*math.Floor(q.says(strings.Join(words, " "))+0.25),
				"the error speaks of the %s",
				strings.Join(words, " "),
			)
		}
	}
}

func isProbeStep(step kube.Step) bool { return strings.HasSuffix(step.Name, "Probe") }

func isLabelsStep(step kube.Step) bool { return step.Name == "labels" || step.Name == "matchLabels" }

// isOwn reports whether r is the failing workload, its namespace or what it calls, which errors name as a matter of course.
func (q *inquiry) isOwn(r index.Ref) bool {
	return r.Kind == "Namespace" || r.Kind == "Service" || r.Kind == "Pod" || graph.IsWorkload(r) || strings.HasPrefix(q.object.Name, r.Name)
}

// nearMisses proposes the variables and keys whose names are a slip away from one that the error asks for.
func nearMisses(q *inquiry, o *object, terms []term) {
	var names []string
	fields := slices.Concat(o.value.Each("data"), o.value.Each("binaryData"))
	for _, env := range o.byKey["env"] {
		fields = append(fields, env.Value().Each()...)
	}
	for _, field := range fields {
		names = append(names, cmp.Or(field.Key(), field.Text("name")))
	}
	for _, t := range terms {
		wanted := path.Base(t.text)
		if t.weight < 0.4 || len(wanted) < 4 || strings.HasPrefix(wanted, wordMark) || slices.Contains(names, wanted) {
			continue
		}
		if i := slices.IndexFunc(names, func(name string) bool { return isSlip(name, wanted) }); i >= 0 && !q.names(names[i]) {
			q.suspect(q.fieldOf(o.ref, fields[i]), Quoted, t.weight, "the error asks for %s, and this is named %s", wanted, names[i])
		}
	}
}

var unpunctuated = strings.NewReplacer("-", "", "_", "", ".", "")

// isSlip reports whether two names differ as little as a typo does, or only in case and punctuation.
func isSlip(a, b string) bool {
	return a != b && (strings.EqualFold(unpunctuated.Replace(a), unpunctuated.Replace(b)) || min(len(a), len(b)) >= 3 && match.Closest(a, []string{b}) != "")
}

var absentFile = match.MustCompile(`no ?such ?file|not ?found|not exist|enoent|is a directory`)

// filesNamed follows the paths in the errors to the mounts that they lie under, and to the keys and lines behind those.
func filesNamed(q *inquiry) {
	container := cmp.Or(kube.Find(q.spec.Get("containers"), "name", q.container), kube.Find(q.spec.Get("initContainers"), "name", q.container))
	for _, c := range q.complaints {
		absent := absentFile.MatchString(c.lower)
		splitTerms(c.Text, func(file string, _ bool) {
			if !strings.HasPrefix(file, "/") || len(file) < 3 || strings.Contains(file, ":") {
				return
			}
			for _, mount := range container.Each("volumeMounts") {
				fileUnderMount(q, c, file, mount, absent)
			}
			if absent && container != nil {
				unmounted(q, c, file, container)
			}
		})
	}
}

// unmounted is for an absent file that one of the pod's volumes has, where the container does not mount that.
func unmounted(q *inquiry, c complaint, file string, container *index.Value) {
	for _, volume := range q.spec.Each("volumes") {
		source := index.RefTo("ConfigMap", q.holder.Namespace, volume.Text("configMap", "name"))
		if q.Value(source).Get("data", path.Base(file)) != nil && kube.Find(container.Get("volumeMounts"), "name", volume.Text("name")) == nil {
			mount := absentItem(q.fieldAt(q.holder, container, "volumeMounts"), volume.Text("name"))
			q.suspect(mount, Violates, c.weight, "the container does not mount that volume, which has %s", path.Base(file))
			q.suspect(mount, Quoted, 0.6*c.weight, "the error asks for %s", file)
		}
	}
}

func fileUnderMount(q *inquiry, c complaint, file string, mount *index.Value, absent bool) {
	at := path.Clean(mount.Text("mountPath"))
	below, isUnder := strings.CutPrefix(file+"/", at+"/")
	if !isUnder {
		steps := strings.Split(file, "/")
		if absent && isSlip(at, strings.Join(steps[:min(strings.Count(at, "/")+1, len(steps))], "/")) {
			q.suspect(q.fieldOf(q.holder, mount.Get("mountPath")), Quoted, c.weight, "the error asks for %s, and this is %s", file, at)
		}
		return
	}
	volume := kube.Find(q.spec.Get("volumes"), "name", mount.Text("name"))
	key := cmp.Or(mount.Text("subPath"), strings.TrimSuffix(below, "/"))
	source := index.RefTo("ConfigMap", q.holder.Namespace, volume.Text("configMap", "name"))
	if volume.Get("secret") != nil {
		source = index.RefTo("Secret", q.holder.Namespace, volume.Text("secret", "secretName"))
	}
	items := cmp.Or(volume.Get("configMap", "items"), volume.Get("secret", "items"))
	for _, item := range items.Each() {
		if absent && isSlip(item.Text("path"), key) && kube.Find(items, "path", key) == nil {
			q.suspect(q.fieldOf(q.holder, item.Get("path")), Violates, either(item.Text("path") == item.Text("key"), 0.5, 1)*c.weight, "the error asks for %s", file).Want = key
		}
	}
	if items != nil {
		key = kube.Find(items, "path", key).Text("key")
	}
	content := q.Value(source).Get("data", key)
	switch {
	case content != nil && !strings.Contains(c.lower, "no such file"):
		field := q.fieldOf(source, content)
		if found := fileAt.FindStringSubmatch(c.Text); found != nil && strings.HasPrefix(file, found[1]) && source.Kind == "ConfigMap" {
			if number, _ := strconv.Atoi(found[2]); number > 0 && number <= strings.Count(content.Text(), "\n")+1 {
				field.Value = strings.TrimSpace(strings.Split(content.Text(), "\n")[number-1])
			}
		}
		q.suspect(field, Quoted, 0.75*c.weight, "the error is about %s, which is this key", file).Signals[0].Origin = c.Origin
	case absent && q.Object(source) != nil && len(q.Value(source).Each("data"))+len(q.Value(source).Each("binaryData")) == 0:
		q.suspect(q.fieldAt(source, nil, "data"), Violates, c.weight, "it is mounted at %s, and is empty", at)
	case content == nil && absent && q.Object(source) != nil && below != "":
		for _, other := range q.Value(source).Each("data") {
			if isSlip(other.Key(), key) {
				q.suspect(q.fieldOf(source, other), Violates, 0.7*c.weight, "it is mounted at %s, where %s is asked for", at, key)
			}
		}
		q.suspect(
			q.fieldAt(source, nil, "data", cmp.Or(key, path.Base(file))),
			Violates,
			0.6*c.weight,
			"it is mounted at %s, and has no %s",
			at,
			path.Base(file),
		)
		q.suspect(q.fieldOf(q.holder, cmp.Or(items, mount)), Violates, 0.6*c.weight, "it covers %s, and %s has no such key", file, source.Short())
		q.suspect(q.fieldOf(q.holder, volume), Governs, 0.8*c.weight, "it is what is mounted at %s", at)
	default:
		q.suspect(q.fieldOf(q.holder, mount), Quoted, 0.4*c.weight, "the error is about %s, which lies under it", file)
		q.suspect(q.fieldOf(q.holder, volume), Quoted, 0.35*c.weight, "the error is about %s, which lies on it", file)
	}
}
