package mask

import (
	"regexp"
	"strings"

	"inquest/internal/base/match"
)

// A shape is a form that gives a credential away. The groups of its expression are the credential.
// The expression runs only on text that holds one of its signs, in either case.
type shape struct {
	signs []string
	re    *match.Regexp
	// only, if set, has the last word on what a group matched.
	only func(credential string) bool
	// find stands in for re where one expression cannot say it.
	find func(text string) []span
}

func newShape(expression string, signs ...string) shape {
	return shape{signs: signs, re: match.MustCompile(expression)}
}

func (s shape) onlyIf(only func(string) bool) shape {
	s.only = only
	return s
}

// Parts of expressions.
const (
	// gap parts the words of a command, in a shell or in a list.
	gap = `(?:\\*",? ?\\*"| +)`
	// argument is one word of a command, quoted or not.
	argument = `(?:\\*"([^"\\]+)|'([^']+)|([^\s"'\\-][^\s"'\\]*))`
	// byteList is how Go prints a []byte, within its brackets.
	byteList = `(?:0x[\da-f]{1,2}|\d{1,3})(?:,? (?:0x[\da-f]{1,2}|\d{1,3})){3,}`
	// inURL is a part of a URL's path.
	inURL = `([^\s"'\\/?]+)`
)

// option is the shape of a flag that takes a credential in the given programs only.
func option(flag string, programs ...string) shape {
	command := `\b(?:` + strings.Join(programs, "|") + `)[^\n|;&]*?[ "]`
	return newShape(command+flag+argument, programs...).onlyIf(isNoPlaceholder)
}

// authorization is the shape of that header. Its signs leave out the API group of the name, which many messages have.
func authorization(value string) shape {
	return newShape(`(?i)authorization\\*["']?[:=] ?(?:\[\]string\{|\[)?\\*["']?`+value,
		"authorization:", "authorization=", `authorization"`, "authorization'", `authorization\`)
}

var shapes = []shape{
	// Keys and hashes.
	{signs: []string{"private key"}, find: findPrivateKeys},
	newShape(`(\$(?:1|2[abxy]?|5|6|7|g?y|apr1|argon2i?d?|scrypt|pbkdf2[\w-]*)\$[\w=,./+]+\$[\w=,./+$-]{6,})`,
		"$1$", "$2$", "$2a", "$2b", "$2x", "$2y",
		"$5$", "$6$", "$7$", "$y$", "$gy", "$apr1", "$argon2", "$scrypt", "$pbkdf2"),
	newShape(`\{(?:S?SHA\d*|S?MD5|CRYPT)\}([\w./+=$]{8,})`, "{sha", "{ssha", "{md5", "{smd5", "{crypt"),
	newShape(`(?:SCRAM-SHA-\d+\$|grub\.pbkdf2\.sha\d+\.)([\w:./+=$]{8,})`, "scram-sha", "grub.pbkdf2"),

	// Tokens that say what they are.
	newShape(`sha256~([\w-]{16,})`, "sha256~"),
	newShape(`(eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?)`, "eyj"),
	newShape(`\b((?:AKIA|ASIA)[0-9A-Z]{16})\b`, "akia", "asia"),
	prefixed(6, "github_pat_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "glpat-", "glrt-", "gldt-", "glsa_", "dckr_pat_",
		"xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-1-", "sk_live_", "rk_live_", "sk_test_", "whsec_", "GOCSPX-",
		"sk-ant-", "sk-proj-", "AGE-SECRET-KEY-", "shpat_", "dop_v1_", "ya29.", "pypi-AgE"),
	prefixed(20, "AIza", "hvs.", "hvb.", "npm_", "hf_", "SG.", "sk-").onlyIf(isMixed),

	// Headers.
	newShape(`(?i)\bbearer +([\w.~+/=-]{6,})`, "bearer ").onlyIf(isNoWord),
	authorization(`(?:basic|bearer|token|splunk|negotiate|ntlm|apikey|geniekey|ssws) +([^\s"'\\,\]]{4,})`).
		onlyIf(func(s string) bool { return isNoPlaceholder(s) && !opensError(s) && s != "token" }),
	authorization(`(?:([\w.~+/=-]{8,})|[a-z][\w-]* +([\w.~+/=:-]{6,}))`).onlyIf(isNoWord),
	newShape(`\bBasic ([A-Za-z0-9+/]{8,}=*)`, "basic ").onlyIf(isBasicAuth),
	newShape(`(?i)\bcookie\\*"?: ?\[?\\*"?[\w.-]+=([^\n"\]\\]+\]?)`, "cookie"),
	newShape(`"auth\\*"\s*:\s*\\*"([^"\\]+)`, `auth"`, `auth\`).onlyIf(isNoWord),

	// URLs.
	{signs: []string{`parse "`, `parse \`}, find: findRefusedLogins},
	{signs: []string{"invalid port", "to integer value", "nonnumeric port"}, find: findBadPorts},
	newShape(`hooks\.slack(?:-gov)?\.com/(?:services|workflows|triggers)/([^\s"'\\?]*[^\s"'\\?:,.)])`, "hooks.slack"),
	newShape(`discord(?:app)?\.com/api/(?:v\d+/)?webhooks/\d+/`+inURL, "discord"),
	newShape(`/bot\d+:`+inURL, "/bot"),
	newShape(`(?:office(?:365)?\.com/webhook(?:b2)?|hooks\.zapier\.com/hooks|victorops\.com/integrations/\w+/\d+/alert)/([^\s"'\\?]+)`,
		".com/webhook", "zapier", "victorops"),
	newShape(`(?:pagerduty\.com/integration|nosnch\.in|hc-ping\.com|open-apis/bot/v2/hook)/`+inURL,
		"pagerduty.com", "nosnch.in", "hc-ping", "v2/hook"),
	newShape(`/buildconfigs/[^\s/]+/webhooks/`+inURL, "/webhooks/").onlyIf(isNoPlaceholder),
	newShape(`https?://[^\s"'\\]*?/(?:web)?hooks?/(?:[\w-]+/)*?([A-Za-z\d_]{20,})`, "hook/", "hooks/").onlyIf(hasLetterAndDigit),
	newShape(`(?i)(?:[?&](?:sig|code|ticket)|signature)=([^\s"'&\\]{4,})`, "sig=", "code=", "ticket=", "signature=").
		onlyIf(func(s string) bool { return skip(s, 0, isDigit) < len(s) && isNoPlaceholder(s) }),
	newShape(`://[^\s/:@"']+:([^\s"'/@\d][^\s"'/@]*?)(?:…|\.\.\.)`, "…", "..."), // cut off before its @

	// Command lines.
	option(`-p(?:=|`+gap+`)?`, "oc login", "podman login", "docker login", "skopeo login", "buildah login",
		"registry login", "az login", "sshpass", "mongo ", "mongosh", "mongodump", "govc "),
	option(`-p`, "mysql", "mariadb"),
	option(`-w`+gap+`?`, "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "ldappasswd"),
	option(`-P`+gap+`?`, "ipmitool", "sqlcmd"),
	option(`-a`+gap, "redis-cli", "valkey-cli"),
	option(`(?:-u|--user|-U|--proxy-user)(?:=|`+gap+`)?["']?[^\s:"']+:`, "curl", "etcdctl"),
	option(`-c`+gap, "snmpwalk", "snmpget"),
	option(`\S*password\w* +-v`+gap, "iscsiadm"),
	newShape(`\bhtpasswd(?: +-\w+)*? +-\w*b\w*(?: +-\w+(?: \d+)?)* +\S+ +\S+ +`+argument, "htpasswd -").
		onlyIf(isNoPlaceholder),
	newShape(`\becho +(?:-n +)?`+argument+`\\*["']? *\|[^|\n]*(?:--password-stdin|chpasswd|passwd --stdin)`, "-stdin", "chpasswd").
		onlyIf(isNoPlaceholder),
	newShape(`(?i)\bpassword for [^\s:]+: ([^\s"'\\]+)`, "password for ").
		onlyIf(func(s string) bool { return isNoWord(s) && !isOrdinaryWord(s) }),
	newShape(`\bpass:([^\s"'\\]+)`, " pass:").onlyIf(isNoPlaceholder), // openssl's -passin
	newShape(`(?i)\bidentified (?:with \w+ )?by \\*["']([^"'\\]+)`, "identified "),
	newShape(`\b(?:vault|bao)`+gap+`(?:login|unwrap|operator`+gap+`unseal|token`+gap+`(?:lookup|renew|revoke))(?:`+gap+`-[^\s"]+)*`+gap+argument,
		"vault ", `vault"`, `vault\`, "bao ").onlyIf(func(s string) bool { return isNoWord(strings.TrimRight(s, ",;)")) && !setting.MatchString(s) }),

	// Files of settings: HAProxy, Squid, Net-SNMP, chrony, Kickstart, cloud-init.
	{signs: []string{"chpasswd"}, find: findChpasswdLists},
	newShape(`\bstats +auth +[^\s:]+:([^\s"'\\]+)`, "stats ").onlyIf(isNoPlaceholder),
	newShape(`\bcache_peer [^\n]*?\blogin=[^\s:]+:([^\s"'\\]+)`, "cache_peer").onlyIf(isNoPlaceholder),
	newShape(`createUser +(?:-e \S+ +)?\S+ +(?:MD5|SHA[\d-]*) +`+argument+`(?:\\*["']? +(?:DES|AES[\d-]*) +`+argument+`)?`, "createUser "),
	newShape(`(?:r[ow]community6?|snmp-server community|com2sec6? +\S+ +\S+) +([^\s"'\\]+)`, "ocommunity", "wcommunity", "snmp-server", "com2sec").
		onlyIf(isNoPlaceholder),
	newShape(`\d +(?:MD5|SHA[\d-]*|AES\d+) +(?:HEX|ASCII):([^\s"'\\]+)`, " hex:", " ascii:"),
	newShape(`rootpw +--plaintext +`+argument, "--plaintext"),
}

// prefixed is the shape of tokens that start with one of the prefixes, and go on for at least so many characters.
func prefixed(least int, prefixes ...string) shape {
	quoted := make([]string, len(prefixes))
	for i, prefix := range prefixes {
		quoted[i] = regexp.QuoteMeta(prefix)
	}
	body := strings.Repeat(`[\w-]`, least) + `(?:\.?[\w-])*`
	return newShape(`(?:^|\\n|[^\w-])((?:`+strings.Join(quoted, "|")+`)`+body+`)`, prefixes...)
}

// setting is an argument such as role=reader.
var setting = match.MustCompile(`^[a-z_]+=[^=]`)

func isNoPlaceholder(s string) bool { return !placeholder.MatchString(s) }

// isNoWord tells a token from the next word of a sentence, and from a name such as RequestDenied or no-route.
func isNoWord(s string) bool {
	s = strings.TrimRight(s, ".:")
	isName := !strings.ContainsAny(s, "0123456789=") && (objectName.MatchString(s) && len(s) < 24 || isCamelCase(s))
	return !isName && !opensError(s) && !filePath.MatchString(s) && isNoPlaceholder(s)
}

var camelCase = match.MustCompile(`^[a-z]*(?:[A-Z][a-z]{2,})+(?:Id|ID)?$`)

func isCamelCase(s string) bool { return camelCase.MatchString(s) }

func isMixed(s string) bool { return s != strings.ToLower(s) && hasLetterAndDigit(s) }

func isBasicAuth(s string) bool {
	plain, ok := decodeBase64(s)
	return ok && strings.Contains(plain, ":")
}

// A shapeSet has a bit for each position in shapes.
type shapeSet uint64

var shapesBySign = func() map[string]shapeSet {
	bySign := map[string]shapeSet{}
	for i, s := range shapes {
		for _, sign := range s.signs {
			bySign[sign] |= 1 << i
		}
	}
	return bySign
}()

func (set shapeSet) find(text string) (found []span) {
	for i := 0; set>>i != 0; i++ {
		if set>>i&1 == 0 {
			continue
		}
		if shapes[i].find != nil {
			found = append(found, shapes[i].find(text)...)
			continue
		}
		for _, groups := range shapes[i].re.FindAllStringSubmatchIndex(text, -1) {
			for g := 2; g < len(groups); g += 2 {
				from, to := groups[g], groups[g+1]
				if from >= 0 && (shapes[i].only == nil || shapes[i].only(text[from:to])) {
					found = append(found, span{from: from, to: to})
				}
			}
		}
	}
	return found
}

var (
	secretKind  = match.MustCompile(`(?i)kind\\*"?[:=] ?\\*"?Secret\b`)
	dataMap     = match.MustCompile(`\b(?:data|stringData)\\*"?:(?:\{[^}]*|map\[[^\]]*)`)
	dumpedBytes = match.MustCompile(`[\[{](` + byteList + `)`)
	dataValue   = match.MustCompile(`":\\*"([^"]*[^"\\])|[\[ ][\w.-]+:([^ ]+)`)
)

// findSecretData finds the values of a Secret that a message quotes, as oc does when a patch fails.
func findSecretData(text string) (found []span) {
	if !strings.Contains(text, "Secret") || !strings.Contains(text, "ata") {
		return nil
	}
	if dump := strings.Index(text, "Secret{"); dump >= 0 {
		for _, at := range dumpedBytes.FindAllStringSubmatchIndex(text[dump:], -1) {
			found = append(found, span{from: dump + at[2], to: dump + at[3]})
		}
	}
	if !secretKind.MatchString(text) {
		return found
	}
	for _, data := range dataMap.FindAllStringIndex(text, -1) {
		for _, groups := range dataValue.FindAllStringSubmatchIndex(text[data[0]:data[1]], -1) {
			found = append(found, span{from: data[0] + max(groups[2], groups[4]), to: data[0] + max(groups[3], groups[5])})
		}
	}
	return found
}
