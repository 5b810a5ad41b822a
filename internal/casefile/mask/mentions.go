package mask

import (
	"maps"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/match"
)

// A mention is a form by which a text gives away a name that no object need state. Its expression runs
// only around its signs, and learn gets the groups of each match.
type mention struct {
	signs []string
	re    *match.Regexp
	learn func(a *Anonymizer, groups []string)
}

func newMention(expression string, learn func(*Anonymizer, []string), signs ...string) mention {
	return mention{signs: signs, re: match.MustCompile(expression), learn: learn}
}

// wordsOfKind learns each group as a word of one kind.
func wordsOfKind(kind string) func(*Anonymizer, []string) {
	return func(a *Anonymizer, groups []string) {
		for _, group := range groups {
			a.addWord(kind, group)
		}
	}
}

func namespaceThenName(a *Anonymizer, groups []string) {
	a.addObject(index.Ref{Namespace: groups[0], Name: groups[len(groups)-1]})
}

func nameThenNamespace(a *Anonymizer, groups []string) {
	a.addObject(index.Ref{Namespace: groups[1], Name: groups[0]})
}

// Parts of expressions.
const (
	label = `([a-z\d](?:[a-z\d-]*[a-z\d])?)`
	quote = `(?:\\*"|&#34;|&quot;)`
	uuid  = `([\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12})`
	// imagePath has at least one slash.
	imagePath = `([a-z\d][\w.-]*(?::\d+)?(?:/[a-z\d][a-z\d._-]*)+)`
)

var mentions = []mention{
	// Namespaces and what they hold.
	newMention(`amespaces?(?:`+quote+`?[=:] ?`+quote+`| `+quote+`|=)`+label, namespaceThenName, "namespace=", "namespace:", `namespace"`, `namespace\`,
		`namespace "`, `namespace \`, `namespaces "`, `namespaces \`),
	newMention(`/namespaces/`+label+`(?:/[a-z]+/`+label+`(?:[^.\w-]|$))?`, namespaceThenName, "/namespaces/"),
	newMention(`serviceaccount:`+label+`:`+label, namespaceThenName, "serviceaccount:"),
	newMention(`pod(?:=| |`+quote+`: ?)`+quote+label+`/`+label, namespaceThenName, "pod=", `pod "`, `pod \`, `pod":`, `pod\`),
	newMention(`\bns/`+label+` [a-z]+/`+label, namespaceThenName, " ns/", `"ns/`),
	newMention(label+`_`+label+`\(`+uuid, nameThenNamespace, "pod ", "pod="),
	newMention(`(?:^|[^\w%\\.-])`+label+`\.`+label+`\.svc\b`, nameThenNamespace, ".svc"),

	// Images.
	newMention(`(?:[iI]mage(?:`+quote+`?[=:] ?`+quote+`?| `+quote+`)|docker://|manifest \S+ in )`+imagePath, learnImage, "image", "docker://", "manifest "),
	newMention(imagePath+`(?::[\w.-]+)?@sha256:`, learnImage, "@sha256:"),

	// Clouds.
	newMention(`\b((?:vol|snap|fs|fsap)-(?:[\da-f]{17}|[\da-f]{8}))\b`, wordsOfKind("volume"), "vol-", "snap-", "fs-", "fsap-"),
	newMention(`\b(i-[\da-f]{17}|(?:subnet|sg|vpc|eni|eipalloc|igw|nat|rtb)-(?:[\da-f]{17}|[\da-f]{8}))\b`, wordsOfKind("resource"),
		"i-0", "subnet-", "sg-", "vpc-", "eni-", "eipalloc-", "igw-", "nat-", "rtb-"),
	newMention(`arn:aws[\w-]*:[\w-]+:[\w-]*:(\d{12})?:(?:[\w-]+[/:])?([\w+=.-]*\w)?`, func(a *Anonymizer, groups []string) {
		a.addWord("account", groups[0])
		a.addWord("resource", groups[1])
	}, "arn:aws"),
	newMention(`(?i)(?:account|owner)[ _-]?(?:id)?\W{1,6}(\d{12})\b|(\d{12})\.dkr\.`, wordsOfKind("account"), "account", "owner", ".dkr."),
	newMention(`(?i)(?:(?:subscription|tenant|client|object)[ _-]?id\W{1,6}|(?:subscription|tenant|client) '|(?:/subscriptions|online\.com)/)`+uuid,
		wordsOfKind("account"), "subscription", "tenant", "client '", "clientid", "client_id", "client id", "object id", "microsoftonline"),
	newMention(`(?i)/resourceGroups/([\w.-]*\w)|(?:\bprojects/|gce://)([a-z][a-z\d-]+)/`, wordsOfKind("project"), "/resourcegroups/", "projects/", "gce://"),
	newMention(`(?:ompute/disks|(?:zones|regions)/[\w-]+/disks)/([\w-]+)`, func(a *Anonymizer, groups []string) { a.addVolume(groups[0]) }, "/disks/"),
	newMention(`(?:s3|gs)://`+label+`|(?:://|lookup )`+label+`\.(?:s3[.-]|storage\.googleapis|[\w.-]+\.rds\.amazonaws)`, wordsOfKind("resource"),
		"s3://", "gs://", ".s3", ".storage.google", ".rds."),
	newMention(`(ocid1\.[\w.-]+\w)`, wordsOfKind("resource"), "ocid1."),
}

func learnImage(a *Anonymizer, groups []string) { a.addImage(groups[0]) }

var (
	mentionsBySign = func() map[string][]int {
		bySign := map[string][]int{}
		for i, m := range mentions {
			for _, sign := range m.signs {
				bySign[sign] = append(bySign[sign], i)
			}
		}
		return bySign
	}()
	mentionSigns = match.NewFinder(slices.Collect(maps.Keys(mentionsBySign)), 3, match.AnyCase)
)

// learnMentions learns the names that text gives away by their form.
func (a *Anonymizer) learnMentions(text string) {
	const wordsAfter, mostRemembered = 3, 1 << 16
	for sign := range mentionSigns.In(text) {
		if !sign.IsWhole() {
			continue
		}
		near := max(sign.From-longestWord, 0)
		from, to := near+skipBack(text[near:], sign.From-near, noneOf(` ,"`)), sign.To
		far := text[:min(to+2*longestWord, len(text))]
		for range wordsAfter {
			to = min(skip(far, to, noneOf(" ,"))+1, len(far))
		}
		around := text[max(from-1, 0):to]
		if a.mentioned[around+sign.Word] {
			continue
		}
		if len(a.mentioned) == mostRemembered {
			clear(a.mentioned)
		}
		a.mentioned[around+sign.Word] = true
		for _, i := range mentionsBySign[sign.Word] {
			for _, groups := range mentions[i].re.FindAllStringSubmatch(around, -1) {
				mentions[i].learn(a, groups[1:])
			}
		}
	}
}

// replaceRouteHosts replaces the first label of a host under a cluster's apps domain, which joins the names of a route and its namespace.
func (a *Anonymizer) replaceRouteHosts(text string) string {
	const apps = ".apps."
	e := editor{text: text}
	for end := 0; ; end += len(apps) {
		next := strings.Index(text[end:], apps)
		if next < 0 {
			return e.String()
		}
		end += next
		start := afterEscape(text, skipBack(text, end, func(c byte) bool { return isAlnum(c) || c == '-' }), end)
		host, domain := text[start:end], text[end+len(apps):skip(text, end, isHostByte)]
		isGroup := publicDomains[strings.TrimRight(domain, ".")] || a.public["apps."+domain] || !strings.Contains(domain, ".")
		if !isGroup && a.identifies(host) && !strings.Contains(host, "-openshift") && !a.isPlain(host) {
			e.replace(start, end, a.standIn("route", host))
		}
	}
}
