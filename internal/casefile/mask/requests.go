package mask

import (
	"context"
	"maps"
	"slices"
	"strings"

	"inquest/index"
)

// everyonesClients are programs and libraries that anyone may use, by the start of their user agents.
var everyonesClients = setOf(`ansible argocd argocd-application-controller argocd-server curl fabric8-kubernetes-client go-http-client helm java
	k9s kubectl mozilla oc okhttp openapi-generator python-requests python-urllib swagger-codegen terraform wget`)

// learnRequested covers the objects and the programs that only an audit log names.
func (a *Anonymizer) learnRequested(ix *index.Index) {
	seen, ofPlatform := map[index.Ref]bool{}, map[string]bool{}
	for request, err := range ix.Requests(context.Background(), nil) {
		if err != nil {
			continue
		}
		if !seen[request.Object] {
			seen[request.Object] = true
			a.addObject(request.Object)
		}
		program := request.UserAgent[:skip(request.UserAgent, 0, isNameByte)]
		ofPlatform[program] = ofPlatform[program] || isPlatformsUser(request.User)
	}
	for _, program := range slices.Sorted(maps.Keys(ofPlatform)) {
		if !ofPlatform[program] && !everyonesClients[strings.ToLower(strings.TrimSuffix(program, ".exe"))] && !a.hasOnlyPlainWords(program) {
			a.addWord("workload", program)
		}
	}
}

// isPlatformsUser reports whether only the platform's own programs log in under a name.
func isPlatformsUser(name string) bool {
	if account, ok := strings.CutPrefix(name, "system:serviceaccount:"); ok {
		namespace, _, _ := strings.Cut(account, ":")
		return !holdsWorkloads(namespace)
	}
	return strings.HasPrefix(name, "system:") && name != "system:admin" && name != "system:anonymous"
}
