package graph

import (
	"strings"

	"inquest/index"
)

// Name gives an object for a sentence: "Secret tls-cert".
func Name(r index.Ref) string {
	switch r.Kind {
	case "PersistentVolumeClaim":
		return "claim " + r.Name
	case "Pod", "Node", "Namespace":
		return strings.ToLower(r.Kind) + " " + r.Name
	}
	return r.Kind + " " + r.Name
}

// FullName is Name with the namespace: "Secret tls-cert in shop".
func FullName(r index.Ref) string {
	if r.Namespace == "" {
		return Name(r)
	}
	return Name(r) + " in " + r.Namespace
}
