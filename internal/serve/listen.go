package serve

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"inquest/internal/casefile"
)

// A Server listens on loopback, and answers only the holder of its Kubeconfig.
type Server struct {
	Kubeconfig []byte
	io.Closer
}

// Listen serves a case on a free port. The client has a certificate and no token, since oc sends a token to hosts that the gather names.
func Listen(ctx context.Context, c *casefile.Case) (*Server, error) {
	own, ownErr := newIdentity(x509.ExtKeyUsageServerAuth)
	client, clientErr := newIdentity(x509.ExtKeyUsageClientAuth)
	if err := cmp.Or(ownErr, clientErr); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(client.pair.Leaf)
	server := &http.Server{
		Handler:           Handler(c),
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0), // the terminal is the client's
		TLSConfig: &tls.Config{
			Certificates: []tls.Certificate{own.pair},
			ClientAuth:   tls.RequireAndVerifyClientCert,
			ClientCAs:    trusted,
			MinVersion:   tls.VersionTLS13,
		},
	}
	go func() { _ = server.ServeTLS(listener, "", "") }() // it ends by Close
	named := func(key string, content document) []document { return []document{{"name": userName, key: content}} }
	kubeconfig, err := json.MarshalIndent(document{
		"apiVersion": "v1", "kind": "Config", "current-context": userName,
		"clusters": named("cluster", document{"server": "https://" + listener.Addr().String(), "certificate-authority-data": own.certificate}),
		"users":    named("user", document{"client-certificate-data": client.certificate, "client-key-data": client.key}),
		"contexts": named("context", document{"cluster": userName, "user": userName, "namespace": "default"}),
	}, "", "  ")
	return &Server{Kubeconfig: kubeconfig, Closer: server}, err
}

// An identity is a self-signed certificate and its key, both in PEM too.
type identity struct {
	pair             tls.Certificate
	certificate, key []byte
}

func newIdentity(usage x509.ExtKeyUsage) (id identity, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return id, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: userName}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{usage}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	certificate, signErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	if err := cmp.Or(signErr, keyErr); err != nil {
		return id, err
	}
	id.certificate = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	id.key = pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})
	id.pair, err = tls.X509KeyPair(id.certificate, id.key)
	return id, err
}
