package index_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"inquest/archive"
	"inquest/index"
)

const operatorDump = `apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata:
  name: ingress
status:
  conditions:
  - type: Available
    status: "True"
    lastTransitionTime: "2024-05-01T08:00:00Z"
  - type: Degraded
    status: "True"
    lastTransitionTime: "2024-05-01T09:40:00Z"
    message: the canary route does not answer
`

// Open takes the paths of archives, folders or single files. Here it reads standard input.
func Example() {
	ctx := context.Background()
	opts := index.Options{Read: archive.Options{Stdin: strings.NewReader(operatorDump)}}
	ix, err := index.Open(ctx, []string{"-"}, opts)
	if err != nil {
		log.Fatal(err)
	}
	defer ix.Close()

	q, err := index.ParseQuery("operator:ingress sev:error")
	if err != nil {
		log.Fatal(err)
	}
	entries, err := ix.Filter(ctx, q)
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range entries {
		fmt.Printf("%s %s %s=%s: %s (%s)\n", e.Time, e.Object, e.Condition, e.Status, e.Message, e.Origin)
	}
	// Output:
	// 2024-05-01 09:40:00Z co/ingress Degraded=True: the canary route does not answer (stdin:10)
}
