package main

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"time"
)

// catalog counts visits in Redis.
func catalog() func() (string, error) {
	address, password := cmp.Or(os.Getenv("REDIS_ADDR"), "localhost:6379"), os.Getenv("REDIS_PASSWORD")
	commands := []string{"INCR visits"}
	if password != "" {
		commands = []string{"AUTH " + password, "INCR visits"}
	}
	return func() (string, error) {
		conn, err := net.DialTimeout("tcp", address, *timeout)
		if err != nil {
			return "", err
		}
		defer conn.Close()
		if err := conn.SetDeadline(time.Now().Add(*timeout)); err != nil {
			return "", err
		}
		replies := bufio.NewReader(conn)
		for _, command := range commands {
			fmt.Fprint(conn, command, "\r\n")
			if reply, err := replies.ReadString('\n'); err != nil {
				return "", err
			} else if reply[0] == '-' {
				return "", errors.New(strings.TrimSpace(reply[1:]))
			}
		}
		return "in stock", nil
	}
}

// gateway passes on what another service says.
func gateway() func() (string, error) {
	return func() (string, error) { return fetch(os.Getenv("UPSTREAM_URL"), nil, nil) }
}

// agent lists objects as its service account.
func agent() func() (string, error) {
	const account = "/var/run/secrets/kubernetes.io/serviceaccount/"
	token, err := os.ReadFile(account + "token")
	must("unable to load in-cluster configuration", err)
	authority, err := os.ReadFile(account + "ca.crt")
	must("unable to load in-cluster configuration", err)
	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AppendCertsFromPEM(authority)
	url := os.ExpandEnv("https://$KUBERNETES_SERVICE_HOST/api/v1/namespaces/$WATCH_NAMESPACE/$WATCH_RESOURCE?limit=1")
	return func() (string, error) {
		_, err := fetch(url, trust, http.Header{"Authorization": {"Bearer " + string(token)}})
		return "synced", err
	}
}

// rates serves a table from a file.
func rates() func() (string, error) {
	text, err := os.ReadFile(*dataFile)
	must("cannot load table", err)
	var table struct {
		Base  string
		Rates map[string]float64
	}
	if err := json.Unmarshal(text, &table); err != nil {
		panic(err)
	}
	return func() (string, error) {
		if table.Rates[table.Base] == 0 {
			return "", fmt.Errorf("no rate for %q", table.Base)
		}
		return fmt.Sprint(table.Rates), nil
	}
}

// admission is a webhook that turns away pods without a label.
func admission() func() (string, error) {
	http.HandleFunc("/validate", func(w http.ResponseWriter, r *http.Request) {
		var review struct {
			Request struct {
				UID    string
				Object struct {
					Metadata struct{ Labels map[string]string }
				}
			}
		}
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": {"uid": %q, "allowed": %t, "status": {"message": %q}}}`,
			review.Request.UID, review.Request.Object.Metadata.Labels[*label] != "", "pods must have the label "+*label)
	})
	return func() (string, error) { return "ok", nil }
}

// fetch makes a new connection each time, so that a change of the network shows at once.
func fetch(url string, trust *tls.Config, header http.Header) (string, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	request.Header = header
	client := http.Client{Timeout: *timeout, Transport: &http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("unexpected status %s: %.300s", response.Status, strings.TrimSpace(string(body)))
	}
	return string(body), err
}
