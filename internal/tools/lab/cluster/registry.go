package cluster

import "net/http"

// serveRegistry has no images, so that the pull of one that the node lacks fails as it would anywhere.
func serveRegistry() error { return http.ListenAndServe(nodeAddress+":5000", http.NotFoundHandler()) }
