// Command service is the Go program of the lab's applications. Its first argument chooses a role.
// It knows nothing of faults: its errors are those of the library, the kernel or the other side.
package main

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

var (
	listen   = flag.String("listen", ":8080", "address to serve on")
	timeout  = flag.Duration("timeout", 2*time.Second, "limit for calls to other services")
	dataFile = flag.String("data", "/app/data.json", "table of rates")
	cert     = flag.String("tls-cert", "", "certificate, to serve HTTPS")
	key      = flag.String("tls-key", "", "key of the certificate")
	label    = flag.String("require-label", "owner", "label that admitted pods must have")
)

// A role reads its settings, and returns what answers a request.
var roles = map[string]func() func() (string, error){"catalog": catalog, "gateway": gateway, "agent": agent, "rates": rates, "admission": admission}

func main() {
	if os.Getenv("LOG_FORMAT") == "json" {
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	}
	if len(os.Args) < 2 || roles[os.Args[1]] == nil {
		fmt.Fprintf(os.Stderr, "Error: unknown command %q\n", os.Args[1:min(2, len(os.Args))])
		os.Exit(2)
	}
	must("bad arguments", flag.CommandLine.Parse(os.Args[2:]))
	go func() {
		stop := make(chan os.Signal, 1)
		signal.Notify(stop, syscall.SIGTERM)
		slog.Info("shutting down", "signal", <-stop)
		os.Exit(0)
	}()

	size, err := strconv.Atoi(cmp.Or(os.Getenv("CACHE_SIZE_MB"), "1"))
	must("invalid configuration", err)
	cache := bytes.Repeat([]byte{1}, size<<20)
	defer runtime.KeepAlive(cache)

	answer := roles[os.Args[1]]()
	handle := func(w http.ResponseWriter, r *http.Request) {
		body, err := answer()
		if err != nil {
			slog.Error("request failed", "path", r.URL.Path, "error", err)
			http.Error(w, "unavailable", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, body)
	}
	http.HandleFunc("/{$}", handle)
	http.HandleFunc("/v1/items", handle)
	http.HandleFunc("/readyz", handle)
	http.HandleFunc("/healthz", func(http.ResponseWriter, *http.Request) {})
	slog.Info("starting server", "address", *listen)
	if *cert != "" {
		must("server failed", http.ListenAndServeTLS(*listen, *cert, *key, nil))
	}
	must("server failed", http.ListenAndServe(*listen, nil))
}

func must(message string, err error) {
	if err != nil {
		slog.Error(message, "error", err)
		os.Exit(1)
	}
}
