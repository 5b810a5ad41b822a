package mask

import (
	"crypto/sha256"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"inquest/internal/base/match"
)

// Stand-ins lie in ranges that no cluster uses, so that they are never taken for real addresses.
var (
	standInsV4 = netip.MustParsePrefix("240.0.0.0/4")
	standInsV6 = netip.MustParsePrefix("3ff0::/12")
	// privateOctets keep the private ranges apart. All other first octets share 245 to 254.
	privateOctets = map[byte]byte{10: 240, 172: 241, 192: 242, 100: 243, 198: 244}
)

const standInMAC = "02:00:00:"

// addressStandIn keeps prefixes: two addresses that share their first n bits get stand-ins that do.
// Each bit is flipped or not by a keyed hash of the bits before it.
func (a *Anonymizer) addressStandIn(address netip.Addr) netip.Addr {
	isSameEverywhere := address.IsLoopback() || address.IsUnspecified() || address.IsMulticast() ||
		address.Is4() && (address.IsLinkLocalUnicast() || address.As4()[0] == 0)
	if isSameEverywhere || standInsV4.Contains(address) || standInsV6.Contains(address) {
		return address
	}
	if known, err := netip.ParseAddr(a.standIns[address.String()]); err == nil {
		return known
	}
	hashOf := func(bits int) byte {
		return a.hash(netip.PrefixFrom(address, bits).Masked().String())[0]
	}
	bytes, fixed := address.AsSlice(), 8
	if address.Is6() {
		bytes[0], bytes[1], fixed = 0x3f, 0xf0|hashOf(16), 16
	} else if octet, ok := privateOctets[bytes[0]]; ok {
		bytes[0] = octet
	} else {
		bytes[0] = 245 + hashOf(8)%10
	}
	for bit := fixed; bit < address.BitLen(); bit++ {
		bytes[bit/8] ^= hashOf(bit) & (0x80 >> (bit % 8))
	}
	standIn, _ := netip.AddrFromSlice(bytes) // of the length that AsSlice gave
	a.record(address.String(), standIn.String())
	return standIn
}

func (a *Anonymizer) hash(text string) [sha256.Size]byte {
	return sha256.Sum256(append(slices.Clip(a.seed), text...))
}

// networkStandIn is addressStandIn, but leaves a network such as 10.128.0.0/14 without host bits.
func (a *Anonymizer) networkStandIn(address netip.Addr, after string) netip.Addr {
	standIn := a.addressStandIn(address)
	if !strings.HasPrefix(after, "/") {
		return standIn
	}
	bits, err := strconv.Atoi(after[1:skip(after, 1, isDigit)])
	if err != nil || bits < 8 || standIn == address || netip.PrefixFrom(address, bits).Masked().Addr() != address {
		return standIn
	}
	network := netip.PrefixFrom(standIn, bits).Masked()
	a.record(netip.PrefixFrom(address, bits).String(), network.String())
	return network.Addr()
}

func (a *Anonymizer) replaceAddresses(text string) string {
	if mayHoldDashedMAC(text) {
		text = dashedMAC.ReplaceAllStringFunc(text, func(mac string) string {
			return a.colonStandIn(strings.ReplaceAll(mac, "-", ":"), "")
		})
	}
	return a.replaceIPv4(a.replaceWithColons(text))
}

var dashedMAC = match.MustCompile(`\b(?i)[\da-f]{2}(?:-[\da-f]{2}){5}\b`)

func mayHoldDashedMAC(text string) bool {
	for i := 0; i+12 < len(text); i++ {
		if text[i] == '-' && text[i+3] == '-' && text[i+6] == '-' && text[i+9] == '-' && text[i+12] == '-' {
			return true
		}
	}
	return false
}

// replaceIPv4 also finds an address with dashes, as in ip-10-0-1-2, and a reversed one before in-addr.arpa.
func (a *Anonymizer) replaceIPv4(text string) string {
	e := editor{text: text}
	for at := 0; at < len(text); at++ {
		if !isDigit(text[at]) {
			continue
		}
		start := afterEscape(text, at, skip(text, at, isDigit))
		octets, separator, end := fourNumbers(text, start)
		at = skip(text, start, isDigit)
		if octets == nil || !standsAlone(text, start, end, separator) {
			continue
		}
		reversed := strings.HasPrefix(text[end:], ".in-addr.arpa")
		if reversed {
			slices.Reverse(octets)
		}
		address, err := netip.ParseAddr(strings.Join(octets, "."))
		if err != nil {
			continue
		}
		octets = strings.Split(a.networkStandIn(address, text[end:]).String(), ".")
		if reversed {
			slices.Reverse(octets)
		}
		e.replace(start, end, strings.Join(octets, string(separator)))
		at = end
	}
	return e.String()
}

// fourNumbers reads four numbers of up to three digits with one separator between them, or returns none.
func fourNumbers(text string, from int) (numbers []string, separator byte, end int) {
	var found [4]string
	separator = byteAt(text, skip(text, from, isDigit))
	for i := range found {
		end = skip(text, from, isDigit)
		if end == from || end-from > 3 || i < 3 && (byteAt(text, end) != separator || !oneOf(".-_")(separator)) {
			return nil, 0, 0
		}
		found[i], from = text[from:end], end+1
	}
	return slices.Clone(found[:]), separator, end
}

var dashedAddressBefore = match.MustCompile(`(?:\b|_)(?:ip|ec2|host)[-_]$|://$`)

// standsAlone tells an address from a part of a version, a date or a generated name.
func standsAlone(text string, start, end int, separator byte) bool {
	if separator != '.' {
		isPodName := byteAt(text, end) == '.' && strings.HasPrefix(text[start:], "10-") && !isHostByte(byteAt(text, start-1))
		return isPodName || dashedAddressBefore.MatchString(text[max(start-6, 0):start])
	}
	isLonger := byteAt(text, start-1) == '.' && isDigit(byteAt(text, start-2))
	return !isLonger && byteAt(text, start-1) != 'v'
}

var macAddress = match.MustCompile(`^(?i)[\da-f]{2}(?::[\da-f]{2}){5}$`)

func isHexOrColon(c byte) bool { return isDigit(c) || c == ':' || 'a' <= c|0x20 && c|0x20 <= 'f' }

// replaceWithColons replaces MAC and IPv6 addresses.
func (a *Anonymizer) replaceWithColons(text string) string {
	e := editor{text: text}
	for end := 0; ; {
		next := strings.IndexByte(text[end:], ':')
		if next < 0 {
			return e.String()
		}
		start := skipBack(text, end+next, isHexOrColon)
		end = skip(text, end+next, isHexOrColon)
		if strings.Count(text[start:end], ":") < 5 && !strings.Contains(text[start:end], "::") {
			continue
		}
		if start = afterEscape(text, start, end); !startsWord(text, start) { // the end of a key, as in mac:0a:58
			start = skip(text[:end], start, noneOf(":"))
		}
		word := text[start:end]
		if !strings.HasPrefix(word, "::") {
			word = strings.TrimPrefix(word, ":")
			start = end - len(word)
		}
		if !strings.HasSuffix(word, "::") {
			word = strings.TrimSuffix(word, ":")
		}
		e.replace(start, start+len(word), a.colonStandIn(word, text[start+len(word):]))
	}
}

func (a *Anonymizer) colonStandIn(word, after string) string {
	if macAddress.MatchString(word) {
		isSameEverywhere := word == "00:00:00:00:00:00" || strings.EqualFold(word, "ff:ff:ff:ff:ff:ff")
		if isSameEverywhere || strings.HasPrefix(word, standInMAC) {
			return word
		}
		sum := a.hash(strings.ToLower(word))
		return a.record(word, fmt.Sprintf("%s%02x:%02x:%02x", standInMAC, sum[0], sum[1], sum[2]))
	}
	address, err := netip.ParseAddr(word)
	if err != nil {
		// Some programs put a port after an IPv6 address without brackets.
		if i := strings.LastIndexByte(word, ':'); len(word)-i > 5 && i > 0 && strings.Contains(word[:i], "::") {
			return a.colonStandIn(word[:i], "") + word[i:]
		}
		return word
	}
	if strings.HasPrefix(word, "::") || !strings.ContainsAny(word, "0123456789") || isLetter(byteAt(after, 0)) {
		return word
	}
	if standIn := a.networkStandIn(address, after); standIn != address {
		return standIn.String()
	}
	return word
}
