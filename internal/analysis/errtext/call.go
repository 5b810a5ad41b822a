package errtext

import (
	"net"
	"regexp"
	"slices"
	"strings"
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
	{fault: NoName, signs: []string{
		"no such host", "name or service not known", "nxdomain", "enotfound", "unknownhostexception", "could not resolve host",
	}},
	{fault: NoResolver, signs: []string{
		"server misbehaving", ":53: read udp", ":53: dial udp", "temporary failure in name resolution", "eai_again",
	}},
	{fault: Untrusted, signs: []string{
		"x509", "certificate verify failed", "pkix path", "tls: bad cert", "tls: unknown cert", "failed to verify cert",
	}},
	{fault: Timeout, signs: []string{
		"i/o timeout", "deadline exceeded", "timed out", "etimedout", "timeout exceeded", "handshake timeout",
		"no route to host", "is unreachable", "leaderelection lost", "timeout expired", "connect timeout",
	}},
	{
		fault:    Refused,
		signs:    []string{"connection refused", "econnrefused", "connection reset", "no endpoints available"},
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
			"invalid_client", "invalid_grant", "credentials", "password",
		},
		statuses: []string{"401"},
	},
}

// faultIn reads lower-case text.
func faultIn(text string) Fault {
	for _, f := range faults {
		hasSign := slices.ContainsFunc(f.signs, func(sign string) bool { return strings.Contains(text, sign) })
		if hasSign || slices.ContainsFunc(f.statuses, func(status string) bool { return hasStatus(text, status) }) {
			if f.fault == Timeout && lookupTimeout.MatchString(text) {
				return NoResolver
			}
			return f.fault
		}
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
	lookupTimeout = regexp.MustCompile(`lookup \S+(?: on \S+)?: i/o timeout`)

	url = regexp.MustCompile(
		`\b(https?|ldaps?|wss?|[a-z]+)://(?:[^/@\s"]+@)?(\[[0-9a-f:]+\]|[a-z0-9][a-z0-9.-]*)(?::(\d+))?`,
	)
	dialled = regexp.MustCompile(
		`(?:dial (?:tcp|udp)[46]? |->|econnrefused |etimedout |connect(?:ing|ion)? to )(\[[0-9a-f:]+\]|[a-z0-9][a-z0-9.-]*):(\d+)`,
	)
	lookup = regexp.MustCompile(`(?:lookup(?: for host)?|resolve host:?|enotfound|eai_again|unknownhostexception:) "?([a-z0-9][a-z0-9.-]*)`)
	// hostAndPort is how database clients and others that do not dial through Go name their server.
	hostAndPort = regexp.MustCompile(
		`(?:host=|server (?:at|on) |connect to )['"]?([a-z0-9][a-z0-9.-]*)['"]?(?: \(([0-9a-f.:]+)\))?,? port[= ](\d+)`,
	)
)

// CallIn reads the failed call that a message tells of.
func CallIn(message string) Call {
	text := strings.ReplaceAll(strings.ToLower(message), "timed out waiting for the condition", "")
	call := Call{Fault: faultIn(text)}
	if call.Fault == NoCall && !strings.Contains(text, "://") {
		return call
	}
	if found := url.FindStringSubmatch(text); found != nil && found[1] != "docker" {
		call.Host, call.Port, call.Web = found[2], found[3], strings.HasPrefix(found[1], "http")
	}
	if found := lookup.FindStringSubmatch(text); found != nil && (call.Fault == NoName || call.Fault == NoResolver) {
		call.Host = found[1]
	} else if found := dialled.FindStringSubmatch(text); found != nil {
		if net.ParseIP(strings.Trim(found[1], "[]")) != nil {
			call.Address = strings.Trim(found[1], "[]")
		}
		if call.Host == "" || call.Fault == NoProxy {
			call.Host = found[1]
		}
		call.Port = found[2]
	} else if found := hostAndPort.FindStringSubmatch(text); found != nil && call.Host == "" {
		call.Host, call.Address, call.Port = found[1], found[2], found[3]
	}
	call.Host = strings.Trim(call.Host, "[].")
	return call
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
