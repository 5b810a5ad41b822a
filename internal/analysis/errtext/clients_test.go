package errtext_test

import (
	"strings"
	"testing"

	"inquest/internal/analysis/errtext"
	. "inquest/internal/testing/testkit"
)

func TestCallsOfOtherClients(t *testing.T) {
	const ip = "10.0.0.1"
	call := func(fault errtext.Fault, host, port, address string) errtext.Call {
		return errtext.Call{Fault: fault, Host: host, Port: port, Address: address}
	}
	for message, want := range map[string]errtext.Call{
		`reading the password from /etc/db`: {},
		`loaded credentials for 3 users`:    {},
		`write: bad address`:                {},

		`urllib.error.URLError: <urlopen error [Errno -2] Name or service not known>`: call(errtext.NoName, "", "", ""),
		`requests.exceptions.ConnectionError: HTTPConnectionPool(host='api', port=80): Max retries exceeded with url: /v1/orders/pending/all: ` +
			`Failed to establish a new connection to the server in the pool: ` +
			`ConnectionRefusedError: [Errno 111] Connection refused`: call(errtext.Refused, "api", "80", ""),
		`ConnectionRefusedError: [Errno 111] Connect call failed ('10.0.0.1', 80)`:                   call(errtext.Refused, ip, "80", ip),
		`could not translate host name "db" to address: Name or service not known`:                   call(errtext.NoName, "db", "", ""),
		`could not translate host name "db" to address: Temporary failure in name resolution`:        call(errtext.NoResolver, "db", "", ""),
		`connection to server at "db" (10.0.0.1), port 5432 failed: password authentication failed`:  call(errtext.Denied, "db", "5432", ip),
		`java.sql.SQLException: Access denied for user 'orders'@'10.1.0.9' (using password: YES)`:    call(errtext.Denied, "", "", ""),
		`PSQLException: Connection to db:5432 refused. Check that the hostname and port are correct`: call(errtext.Refused, "db", "5432", ""),
		`AnnotatedConnectException: Connection refused: api/10.0.0.1:80`:                             call(errtext.Refused, "api", "80", ip),
		`Connect to api:80 [api/10.0.0.1] failed: connect timed out`:                                 call(errtext.Timeout, "api", "80", ip),
		`Error: connect ECONNREFUSED 10.0.0.1:6379`:                                                  call(errtext.Refused, ip, "6379", ip),
		`Error: getaddrinfo ENOTFOUND cache`:                                                         call(errtext.NoName, "cache", "", ""),
		`7#7: *1 connect() failed (111: Connection refused) while connecting to upstream, client: 10.9.9.9, server: _, ` +
			`request: "GET / HTTP/1.1", upstream: "http://10.0.0.1:80/", host: "shop", referrer: "http://x.example/"`: call(errtext.Refused, ip, "80", ip),
		`nginx: [emerg] host not found in upstream "api:80" in /etc/nginx/nginx.conf:9`:     call(errtext.NoName, "api", "80", ""),
		`Could not connect to Redis at cache:6379: Connection refused`:                      call(errtext.Refused, "cache", "6379", ""),
		`Error -2 connecting to cache:6379. Name or service not known.`:                     call(errtext.NoName, "cache", "6379", ""),
		`WRONGPASS invalid username-password pair`:                                          call(errtext.Denied, "", "", ""),
		`curl: (7) Failed to connect to api port 80 after 2 ms: Couldn't connect to server`: call(errtext.Refused, "api", "80", ""),
		`curl: (6) Could not resolve host: api`:                                             call(errtext.NoName, "api", "", ""),
		`Connecting to api (api)|10.0.0.1|:80... failed: Connection refused.`:               call(errtext.Refused, "api", "80", ip),
		`wget: can't connect to remote host (10.0.0.1): Connection refused`:                 call(errtext.Refused, ip, "", ip),
		`wget: bad address 'api:8080'`:                                                      call(errtext.NoName, "api", "8080", ""),
	} {
		Equal(t, message, errtext.CallIn(message), want)
		if got := errtext.Deciding(message); !strings.Contains(got, want.Host) || errtext.CallIn(got).Fault != want.Fault {
			t.Errorf("Deciding(%q) = %q, which lacks the host or the fault", message, got)
		}
	}
}
