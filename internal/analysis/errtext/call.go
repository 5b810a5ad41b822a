package errtext

import (
	"cmp"
	"net"
	"slices"
	"strings"
	"sync"

	"inquest/internal/base/match"
)

// A Fault is the step at which a call over the network failed.
type Fault int

// The steps of a call, in their order.
const (
	NoCall     Fault = iota
	NoName           // the resolver says that there is no such name
	NoResolver       // the resolver gives no answer
	NoProxy          // the proxy cannot be reached, or refuses
	Timeout          // nothing answers
	Refused          // nothing listens, or the connection is dropped
	Untrusted        // the certificate is not accepted
	Denied           // the credentials are not accepted
	Overloaded       // the server answers that it cannot serve
)

// Unreached reports whether the call got no useful answer, so that the way to the server, or the server, is at fault.
func (f Fault) Unreached() bool { return f == Timeout || f == Refused || f == Overloaded }

// A Call is a failed call that a message tells of. Host and Port are "" where it does not say whom it called.
type Call struct {
	Fault      Fault
	Host, Port string
	// Address is the IP address that was dialled, where the message gives one.
	Address string
	// Web is set where the call was to a URL, so that a proxy would apply.
	Web bool
}

// The steps are told apart by the words of the system's own network errors, and by HTTP status.
var faults = []struct {
	fault Fault
	signs []string
	// statuses count only as words of their own.
	statuses []string
}{
	{fault: NoProxy, signs: []string{"proxyconnect", "proxy authentication required", "proxyerror",
		"tunnel connection failed"}},
	// A client may word any failed lookup as a missing name, and then give the resolver's silence as its reason.
	{fault: NoResolver, signs: []string{"temporary failure in name resolution", "eai_again", "[errno -3]", "resolving timed out"}},
	{fault: NoName, signs: []string{
		"no such host", "name or service not known", "nxdomain", "enotfound", "unknownhostexception", "could not resolve host",
		"host not found", "bad address '", "unable to resolve host", "could not translate host name", "name does not resolve",
		"no address associated with hostname", "nodename nor servname", "could not be resolved (3:", "unresolvedaddressexception",
	}},
	{fault: NoResolver, signs: []string{"server misbehaving", ":53: read udp", ":53: dial udp", "could not be resolved (110:"}},
	{fault: Untrusted, signs: []string{
		"x509", "certificate verify failed", "pkix path", "tls: bad cert", "tls: unknown cert", "failed to verify cert",
	}},
	{fault: Timeout, signs: []string{
		"i/o timeout", "deadline exceeded", "timed out", "etimedout", "timeout exceeded", "handshake timeout",
		"no route to host", "is unreachable", "leaderelection lost", "timeout expired", "timeout connecting", "connect timeout",
		"ehostunreach", "enetunreach", "sockettimeoutexception", "timeout was reached",
	}},
	{
		fault: Refused,
		signs: []string{
			"connection refused", "econnrefused", "connection reset", "econnreset", "no endpoints available", "couldn't connect to server",
			"could not connect to server", "[errno 111]", "upstream prematurely closed",
		},
		statuses: []string{"eof"},
	},
	{
		fault: Overloaded,
		signs: []string{"too many requests", "service unavailable", "bad gateway", "unable to handle the request",
			"etcdserver: "},
		statuses: []string{"429", "500", "502", "503", "504"},
	},
	{
		fault: Denied,
		signs: []string{
			"unauthorized", "unauthenticated", "authentication required", "authentication failed", "authfailure",
			"invalid_client", "invalid_grant", "access denied for user", "wrongpass", "noauth ", "no password supplied",
			"invalid credentials", "bad credentials", "invalid password", "incorrect password", "wrong password", "username or password",
			"username/password", "provide credentials", "validate the provided access credentials", "credentials are invalid",
			"credentials were", "invalidclienttoken",
		},
		statuses: []string{"401"},
	},
}

// faultSigns spares most texts the search for each sign by itself.
var faultSigns = sync.OnceValue(func() *match.Finder {
	signs := []string{" refused"}
	for _, f := range faults {
		signs = slices.Concat(signs, f.signs, f.statuses)
	}
	return match.NewFinder(signs, 3, match.AnyCase)
})

// MayTellOfCall is false only where CallIn finds no Fault, and is far quicker.
func MayTellOfCall(text string) bool { return faultSigns().AnyIn(text) }

// faultIn reads lower-case text.
func faultIn(text string) Fault {
	if !MayTellOfCall(text) {
		return NoCall
	}
	for _, f := range faults {
		hasSign := slices.ContainsFunc(f.signs, func(sign string) bool { return strings.Contains(text, sign) })
		if hasSign || slices.ContainsFunc(f.statuses, func(status string) bool { return hasStatus(text, status) }) {
			if f.fault == Timeout && lookupTimeout.MatchString(text) {
				return NoResolver
			}
			return f.fault
		}
	}
	if strings.Contains(text, " refused") && portRefused.MatchString(text) {
		return Refused
	}
	return NoCall
}

// hasStatus reports whether text holds a status on its own, and not within a name, an address or a longer number.
func hasStatus(text, status string) bool {
	for {
		before, after, found := strings.Cut(text, status)
		if !found {
			return false
		}
		starts := before == "" || strings.ContainsAny(before[len(before)-1:], ` :="'(`)
		if starts && (after == "" || strings.ContainsAny(after[:1], " ,.'\")\n\\")) {
			return true
		}
		text = text[len(before)+1:]
	}
}

var (
	portRefused   = match.MustCompile(`connection to \S+:\d+ refused`)
	lookupTimeout = match.MustCompile(`lookup \S+(?: on \S+)?: i/o timeout`)

	url = match.MustCompile(
		`\b(https?|ldaps?|wss?|[a-z]+)://(?:[^/@\s"]+@)?(\[[0-9a-f:]+\]|[a-z0-9][a-z0-9.-]*)(?::(\d+))?`,
	)
	// upstream is where nginx was passing a request on to. Its line may hold other URLs, such as the referrer.
	upstream = match.MustCompile(`upstream: "\w+://` + host + `:(\d+)`)
	dialled  = match.MustCompile(
		`(?:dial (?:tcp|udp)[46]? |->|\be(?:connrefused|connreset|timedout|hostunreach|netunreach) |connect(?:ing|ion)? to (?:redis at |server )?|refused: )` +
			host + `:(\d+)`,
	)
	lookup = match.MustCompile(
		`(?:lookup(?: for host)?|resolve(?: host(?: address)?)?:?|enotfound|eai_again|unknownhostexception:|bad address|translate host name|` +
			`host not found in(?: upstream)?) ["'‘]?` + host + `(?::(\d+))?`,
	)
	// otherServers are how clients that do not dial through Go name their server. The first that matches counts.
	otherServers = []*match.Regexp{
		// Java: db/10.0.0.1:5432, and Apache's db:80 [db/10.0.0.1].
		match.MustCompile(`to (?P<host>[a-z0-9.-]+):(?P<port>\d+) \[[a-z0-9.-]*/(?P<address>[\d.]+)`),
		match.MustCompile(`(?:^| )(?P<host>[a-z0-9.-]*)/(?:(?P<address>\d+(?:\.\d+){3})|<unresolved>):(?P<port>\d+)`),
		// libpq, urllib3 and curl.
		match.MustCompile(`(?:host=|server (?:at|on) |connect to )['"]?(?P<host>[a-z0-9][a-z0-9.-]*)['"]?` +
			`(?: \((?P<address>[0-9a-f.:]+)\))?,? port[= ](?P<port>\d+)`),
		// wget, and that of busybox.
		match.MustCompile(`connecting to (?P<host>[a-z0-9.-]+) \(\S+\)\|(?P<address>[0-9a-f.:]+)\|:(?P<port>\d+)`),
		match.MustCompile(`remote host \((?P<address>[0-9a-f.:]+)\)`),
		// Python's asyncio, and the clients of MySQL.
		match.MustCompile(`call failed \('(?P<address>[0-9a-f.:]+)', (?P<port>\d+)`),
		match.MustCompile(`server on '(?P<host>[a-z0-9.-]+)(?::(?P<port>\d+))?'`),
		// nginx's resolver.
		match.MustCompile(`(?P<host>[a-z0-9.-]+) could not be resolved`),
	}
)

const host = `(\[[0-9a-f:]+\]|[a-z0-9][a-z0-9.-]*|::1)`

// CallIn reads the failed call that a message tells of.
func CallIn(message string) Call {
	text := strings.ReplaceAll(strings.ToLower(message), "timed out waiting for the condition", "")
	call := Call{Fault: faultIn(text)}
	if call.Fault == NoCall && !strings.Contains(text, "://") {
		return call
	}
	if found := upstream.FindStringSubmatch(text); found != nil {
		call.Host, call.Port, call.Address = strings.Trim(found[1], "[]"), found[2], addressIn(found[1])
		return call
	}
	if found := url.FindStringSubmatch(text); found != nil && found[1] != "docker" {
		call.Host, call.Port, call.Web = found[2], found[3], strings.HasPrefix(found[1], "http")
	}
	if other, ok := otherServerIn(text); ok && (call.Host == "" || call.Host == other.Host) {
		call.Host, call.Address, call.Port = other.Host, other.Address, cmp.Or(other.Port, call.Port)
	} else if found := lookup.FindStringSubmatch(text); found != nil && (call.Fault == NoName || call.Fault == NoResolver) {
		call.Host, call.Port = found[1], cmp.Or(found[2], call.Port)
	} else if found := dialled.FindStringSubmatch(text); found != nil {
		if call.Host == "" || call.Fault == NoProxy {
			call.Host = found[1]
		}
		call.Address, call.Port = addressIn(found[1]), found[2]
	} else if ok {
		call.Address, call.Port = other.Address, cmp.Or(call.Port, other.Port)
	}
	call.Host = strings.Trim(call.Host, "[].")
	return call
}

// addressIn returns host if it is an IP address, or else "".
func addressIn(host string) string {
	if host = strings.Trim(host, "[]"); net.ParseIP(host) != nil {
		return host
	}
	return ""
}

func otherServerIn(text string) (Call, bool) {
	for _, form := range otherServers {
		if found := form.FindStringSubmatch(text); found != nil {
			part := func(name string) string {
				if i := form.SubexpIndex(name); i >= 0 {
					return found[i]
				}
				return ""
			}
			return Call{Host: cmp.Or(part("host"), part("address")), Port: part("port"), Address: cmp.Or(part("address"), addressIn(part("host")))}, true
		}
	}
	return Call{}, false
}

// Target gives whom the call went to, as host:port.
func (c Call) Target() string {
	if c.Port == "" {
		return c.Host
	}
	return net.JoinHostPort(c.Host, c.Port)
}

// Names reports whether text holds name as a whole word. It may follow a dash, as a node's name does in its static pods'.
func Names(text, name string) bool {
	for name != "" {
		before, after, found := strings.Cut(text, name)
		if !found {
			break
		}
		starts := before == "" || !isAlphanumeric(before[len(before)-1]) || strings.HasSuffix(before, `\n`)
		ends := after == "" || !isAlphanumeric(after[0]) && after[0] != '-'
		if starts && ends {
			return true
		}
		text = text[len(before)+1:]
	}
	return false
}

func isAlphanumeric(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' }

// Words splits text into what may be names and addresses.
func Words(text string) []string {
	words := strings.FieldsFunc(strings.ReplaceAll(text, `\n`, " "), func(r rune) bool {
		return r > 127 || !isAlphanumeric(byte(r)) && r != '-' && r != '.'
	})
	for i := range words {
		words[i] = strings.Trim(words[i], ".")
	}
	return words
}
