package mask

import (
	"strings"
)

// standInTLD is reserved for examples, so no stand-in is anyone's domain.
const standInTLD = ".example"

var (
	// sureTLDs end a domain even after one label.
	sureTLDs = setOf(`com net org io edu gov mil biz`)
	// likelyTLDs also end the names of files and fields, so they need two labels before them.
	likelyTLDs = setOf(`ae ai ar at au be br ca ch cl cloud cn co corp cz de dev dk es eu example fi fr gr hk home hu ie il
		in int internal intra intranet it jp kr lab lan local localdomain lu mx my nl no nz pe ph priv pt ro ru sa se sg
		sk tech test th tr tw ua uk us vn za`)
	// secondLevels come between a company's name and its country: acme.co.uk.
	secondLevels = setOf(`ac co com edu go gob gouv gov ne net or org`)
	extensions   = setOf(`yaml yml json log crt key pem conf`)

	// publicDomains are those of the software and services that every cluster names.
	publicDomains = setOf(`amazonaws.com apache.org azure.com cert-manager.io cluster.local cncf.io coreos.com cri-o.io
		docker.com docker.io etcd.io fedoraproject.org freedesktop.org gcr.io ghcr.io github.com github.io
		githubusercontent.com gke.io go.dev golang.org google.com google.internal googleapis.com gopkg.in grafana.com grpc.io
		ietf.org istio.io k8s.io kernel.org kubernetes.io kubevirt.io metal3.io microsoft.com microsoftonline.com ntp.org
		opencontainers.org openshift.com openshift.io openshift.org opentelemetry.io openssh.com operatorframework.io
		ovn.org pagerduty.com prometheus.io quay.io redhat.com redhat.io slack.com uber.org vmware.com w3.org x-k8s.io
		aws.com in-addr.arpa cisco.com crunchydata.com dell.com elastic.co f5.com hashicorp.com intel.com mongodb.com
		netapp.com nvidia.com`)
)

func isHostByte(c byte) bool { return isAlnum(c) || c == '-' || c == '.' }

// cutRegistered parts two or more labels into the domain that someone owns, and the hosts before it.
func cutRegistered(labels []string) (hosts []string, domain string) {
	at := len(labels) - 2
	if at > 0 && len(labels[at+1]) == 2 && secondLevels[labels[at]] {
		at--
	}
	return labels[:at], strings.Join(labels[at:], ".")
}

// replaceDomains replaces the host names that no object stated, such as a proxy's or a directory server's.
func (a *Anonymizer) replaceDomains(text string) string {
	e := editor{text: text}
	for end := 0; ; {
		next := strings.IndexByte(text[end:], '.')
		if next < 0 {
			return e.String()
		}
		start := skipBack(text, end+next, isHostByte)
		end = skip(text, end+next, isHostByte)
		start = skip(text, afterEscape(text, start, end), oneOf(".-"))
		if last := skipBack(text, end, oneOf(".-")); start < last {
			e.replace(start, last, a.hostStandIn(text[start:last], isServer(text[:start], text[last:])))
		}
	}
}

// isServer reports whether what surrounds a dotted name shows it to be a host, whatever it ends in.
func isServer(before, after string) bool {
	isCall := strings.HasPrefix(after, "(")
	return !isCall && (strings.HasSuffix(before, "://") || strings.HasSuffix(before, "lookup ") ||
		strings.HasSuffix(before, Redacted+"@") || strings.HasSuffix(before, "dial tcp "))
}

// hostStandIn returns name as it is where it is no host's, or a public one's.
func (a *Anonymizer) hostStandIn(name string, isServer bool) string {
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return name
	}
	tld := strings.ToLower(name[dot+1:])
	if extensions[tld] {
		return a.hostStandIn(name[:dot], false) + name[dot:]
	}
	isDomain := sureTLDs[tld] || likelyTLDs[tld] && strings.Count(name, ".") > 1 || isServer && isOrdinaryTLD(tld)
	if !isDomain || strings.Contains(name, "..") || isUpper(name[dot+1]) && name != strings.ToUpper(name) {
		return name
	}
	labels := strings.Split(strings.ToLower(name), ".")
	hosts, domain := cutRegistered(labels)
	switch {
	case strings.Contains(name, ".elb.") && domain == "amazonaws.com", strings.HasSuffix(name, ".cloudapp.azure.com"):
		hosts = hosts[:1]
		domain = strings.Join(labels[1:], ".")
	case publicDomains[domain], a.isAPIGroup(labels), strings.HasPrefix(labels[len(hosts)], "openshift-"):
		return name
	case !strings.Contains(domain, marker):
		domain = a.standIn("domain", domain)
	}
	for i, label := range hosts {
		isRoute := i+1 < len(hosts) && hosts[i+1] == "apps" // replaceRouteHosts has left only those of the platform
		if a.identifies(label) && !isRoute {
			hosts[i] = a.standIn("host", label)
		}
	}
	return strings.Join(append(hosts, domain), ".")
}

// isOrdinaryTLD leaves out addresses, and the cluster's own services.
func isOrdinaryTLD(tld string) bool {
	return skip(tld, 0, isLetter) == len(tld) && tld != "svc" && tld != "sock" && tld != "default"
}

func (a *Anonymizer) isAPIGroup(labels []string) bool {
	return a.public[strings.Join(labels, ".")] || a.public[strings.Join(labels[1:], ".")]
}

// unitTypes end the names of systemd's instances, such as getty@tty1.service.
var unitTypes = setOf(`service socket slice mount target timer scope device`)

func isMailboxByte(c byte) bool { return isHostByte(c) || c == '_' || c == '+' }

func (a *Anonymizer) replaceMailAddresses(text string) string {
	e := editor{text: text}
	for end := 0; ; {
		next := strings.IndexByte(text[end:], '@')
		sign := "@"
		if encoded := strings.Index(text[end:], "%40"); encoded >= 0 && (next < 0 || encoded < next) {
			next, sign = encoded, "%40"
		}
		if next < 0 {
			return e.String()
		}
		at := end + next
		start := afterEscape(text, skipBack(text, at, isMailboxByte), at)
		end = skipBack(text, skip(text, at+len(sign), isHostByte), oneOf(".-"))
		mailbox, domain := text[start:at], text[at+len(sign):end]
		dot := strings.LastIndexByte(domain, '.')
		if mailbox == "" || dot < 0 || !isOrdinaryTLD(domain[dot+1:]) || unitTypes[domain[dot+1:]] {
			continue
		}
		if !strings.Contains(mailbox, marker) {
			mailbox = a.standIn("user", mailbox)
		}
		e.replace(start, end, mailbox+sign+a.hostStandIn(a.replaceNames(domain), true))
	}
}
