package mask

import (
	"strings"

	"inquest/internal/base/match"
)

// A strength is how surely a name says that its value is a credential.
type strength int

const (
	harmless  strength = iota
	maybeKey           // key, auth: mostly of a map or a method, so only a random value counts
	secretRef          // pullSecret, secret: as often the name of a Secret as a credential
	token              // token, api_key, clientSecret
	password           // any word at all may be one
)

// nameSigns are the parts of which every name of a credential has one.
var nameSigns = []string{"pass", "pwd", "psk", "_pw", "dpw", "tpw", "secret", "token", "key", "cred", "auth", "salt", "community"}

// Endings of names, in lower case and without separators.
var (
	passwordEndings = strings.Fields(`password passwd passphrase passcode pwd psk bindpw rootpw
		storepass keypass requirepass authpass dbpass adminpass userpass rootpass bindpass proxypass sshpass masterauth authtok`)
	tokenEndings = strings.Fields(`token credential credentials creds salt
		clientsecret httpsecret appsecret apisecret sharedsecret sessionsecret cookiesecret jwtsecret consumersecret
		authsecret hmacsecret chapsecret signingsecret additionalsecret
		apikey accesskey secretkey privatekey accountkey routingkey servicekey integrationkey licensekey appkey
		encryptionkey signingkey masterkey clientkey sharedkey authkey userkey adminkey sessionkey subscriptionkey
		activationkey storagekey unsealkey hmackey secretkeybase
		snmpcommunity trapcommunity readcommunity writecommunity`)
	// The tokens of a list that is read in pages, and the like, open nothing.
	harmlessEndings = strings.Fields(`continuetoken pagetoken nexttoken clienttoken idempotencytoken initialclustertoken
		htpasswd chpasswd publicapikey`)
	// These may follow a name without changing what it holds: passwordHash, client-key-data, token_b64.
	qualifiers = setOf(`hash data value base b string text plain`)
)

// strengthOf rates the name of a field, a variable or a flag.
func strengthOf(name string) strength {
	words := wordsOf(name)
	for len(words) > 1 && isQualifier(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 || name == "PWD" || name == "OLDPWD" {
		return harmless
	}
	joined, last := strings.Join(words, ""), words[len(words)-1]
	singular := strings.TrimSuffix(joined, "s")
	switch {
	case hasEnding(joined, harmlessEndings):
		return harmless
	case hasEnding(joined, passwordEndings), hasEnding(singular, passwordEndings):
		return password
	case strings.HasSuffix(strings.ToLower(name), "hash"): // only a password can be found again from its hash
		return harmless
	case last == "pass" || last == "pw":
		if len(words) == 1 { // also how a test went
			return token
		}
		return password
	case hasEnding(joined, tokenEndings), hasEnding(singular, tokenEndings), joined == "community":
		return token
	case strings.HasSuffix(joined, "secret"):
		return secretRef
	case last == "key", last == "keys", last == "auth":
		return maybeKey
	}
	return harmless
}

func isQualifier(word string) bool {
	return qualifiers[word] || isDigit(word[0])
}

func hasEnding(name string, endings []string) bool {
	for _, ending := range endings {
		if byteAt(name, len(name)-1) == ending[len(ending)-1] && strings.HasSuffix(name, ending) {
			return true
		}
	}
	return false
}

// wordsOf splits DB_PASS, bind-password or clientSecret2 into its words, in lower case.
func wordsOf(name string) (words []string) {
	for i := 0; i < len(name); {
		start := i
		switch c := name[i]; {
		case isDigit(c):
			i = skip(name, i, isDigit)
		case isLetter(c) && isLower(byteAt(name, i+1)), isLower(c):
			i = skip(name, i+1, isLower)
		case isUpper(c):
			if i = skip(name, i, isUpper); isLower(byteAt(name, i)) { // the last capital opens the next word
				i--
			}
		default:
			i++
			continue
		}
		words = append(words, strings.ToLower(name[start:i]))
	}
	return words
}

// mayNameCredential is a quick test that spares most names strengthOf.
func mayNameCredential(name string) bool { return nameFinder.AnyIn(name) }

var nameFinder = match.NewFinder(nameSigns, 3, match.AnyCase)
