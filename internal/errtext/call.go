package errtext

import (
	"net"
	"regexp"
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
	signs *regexp.Regexp
}{
	{NoProxy, regexp.MustCompile(`proxyconnect|proxy authentication required|proxyerror|tunnel connection failed`)},
	{
		NoName,
		regexp.MustCompile(
			`no such host|name or service not known|nxdomain|enotfound|unknownhostexception|could not resolve host`,
		),
	},
	{
		NoResolver,
		regexp.MustCompile(
			`lookup \S+.*: (?:server misbehaving|read udp|i/o timeout|dial udp)|temporary failure in name resolution|eai_again`,
		),
	},
	{Untrusted, regexp.MustCompile(`x509|certificate verify failed|pkix path|tls: (?:bad|unknown|failed to verify) cert`)},
	{
		Timeout,
		regexp.MustCompile(
			`i/o timeout|deadline exceeded|timed out|etimedout|timeout exceeded|handshake timeout|no route to host|is unreachable|` +
				`leaderelection lost|timeout expired|connect timeout`,
		),
	},
	{Refused, regexp.MustCompile(`connection refused|econnrefused|connection reset|\beof\b|no endpoints available`)},
	{
		Overloaded,
		regexp.MustCompile(`(?:^|[ :="(])(?:429|50[0234])(?:$|[ ,.")])|too many requests|service unavailable|bad gateway|` +
			`unable to handle the request|etcdserver: `),
	},
	{
		Denied,
		regexp.MustCompile(
			`(?:^|[ :="'(])401(?:$|[ ,.'")])|unauthorized|unauthenticated|authentication (?:required|failed)|authfailure|` +
				`invalid[_ ](?:client|grant|credentials)|credentials|password`,
		),
	},
}

var (
	url = regexp.MustCompile(
		`\b(https?|ldaps?|wss?|[a-z]+)://(?:[^/@\s"]+@)?(\[[0-9a-f:]+\]|[a-z0-9][a-z0-9.-]*)(?::(\d+))?`,
	)
	dialled = regexp.MustCompile(
		`(?:dial (?:tcp|udp)[46]? |->|econnrefused |etimedout |connect(?:ing|ion)? to )(\[[0-9a-f:]+\]|[a-z0-9][a-z0-9.-]*):(\d+)`,
	)
	lookup = regexp.MustCompile(`(?:lookup|resolve host:?|enotfound|eai_again|unknownhostexception:) ([a-z0-9][a-z0-9.-]*)`)
	// hostAndPort is how database clients and others that do not dial through Go name their server.
	hostAndPort = regexp.MustCompile(
		`(?:host=|server (?:at|on) |connect to )['"]?([a-z0-9][a-z0-9.-]*)['"]?(?: \(([0-9a-f.:]+)\))?,? port[= ](\d+)`,
	)
)

// CallIn reads the failed call that a message tells of.
func CallIn(message string) Call {
	text := strings.ReplaceAll(strings.ToLower(message), "timed out waiting for the condition", "")
	var call Call
	for _, f := range faults {
		if f.signs.MatchString(text) {
			call.Fault = f.fault
			break
		}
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
