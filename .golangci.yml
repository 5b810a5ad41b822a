version: "2"
run:
  timeout: 20m
linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, misspell, nilnesserr, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    misspell:
      ignore-rules: [opertor, severty] # slips that tests type on purpose
    staticcheck:
      dot-import-whitelist: [inquest/internal/testing/testkit]
    # Data flows one way: archive, index, mask, graph, diagnose, casefile, report, and the front ends.
    # Each rule lists all that a package may import of this module. docs/architecture.md has the same plan.
    depguard:
      rules:
        everywhere:
          files: ["!$test"]
          list-mode: lax
          allow:
            - k8s.io/apimachinery/pkg/api/resource
            - k8s.io/apimachinery/pkg/fields
            - k8s.io/apimachinery/pkg/labels
            - k8s.io/apimachinery/pkg/selection
            - k8s.io/apimachinery/pkg/util/duration
            - k8s.io/client-go/util/jsonpath
          deny:
            - {pkg: k8s.io, desc: "one binary reads every release, so it has no API types"}
            - {pkg: net/http, desc: inquest opens no socket}
        plumbing:
          files: ["**/internal/{atomicfile,codec,errtext,hugepage,match,parallel,prose,realpath}/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: inquest, desc: these stand on their own}]
        archive:
          files: ["**/archive/*.go", "!$test"]
          list-mode: lax
          allow:
            - inquest/internal/base/codec
            - inquest/internal/base/hugepage
            - inquest/internal/base/parallel
            - inquest/internal/base/realpath
          deny: [{pkg: inquest, desc: archive knows nothing of Kubernetes}]
        index:
          files: ["**/index/*.go", "!$test"]
          list-mode: lax
          allow:
            - inquest/archive
            - inquest/index/internal
            - inquest/internal/base/match
            - inquest/internal/base/parallel
          deny: [{pkg: inquest, desc: index knows nothing of rules or terminals}]
        index-parts:
          files: ["**/index/internal/*/*.go", "!$test"]
          list-mode: lax
          allow:
            - inquest/archive
            - inquest/index/internal
            - inquest/internal/base/codec
            - inquest/internal/base/match
            - inquest/internal/base/parallel
          deny: [{pkg: inquest, desc: the parts of index know nothing of index}]
        cache:
          files: ["**/internal/casefile/cache/*.go", "!$test"]
          list-mode: lax
          allow:
            - inquest/archive
            - inquest/index$
            - inquest/internal/base/atomicfile
            - inquest/internal/base/realpath
          deny: [{pkg: inquest, desc: the cache holds scans and no answers}]
        readers:
          files: ["**/internal/{mask,ignition,kube,timebin,listing,describe,show}/*.go", "!$test"]
          list-mode: lax
          allow:
            - inquest/index$
            - inquest/internal/kube/ignition
            - inquest/internal/kube
            - inquest/internal/base/parallel
            - inquest/internal/base/prose
            - inquest/internal/base/timebin
          deny: [{pkg: inquest, desc: these read the index and know nothing of rules}]
        graph:
          files: ["**/internal/analysis/graph/*.go", "!$test"]
          list-mode: lax
          allow:
            - inquest/index$
            - inquest/internal/analysis/errtext
          deny: [{pkg: inquest, desc: the graph knows nothing of rules}]
        explain:
          files: ["**/internal/analysis/explain/*.go", "!$test"]
          list-mode: lax
          allow:
            - inquest/index$
            - inquest/internal/analysis/errtext
            - inquest/internal/analysis/graph
            - inquest/internal/kube/ignition
            - inquest/internal/base/match
            - inquest/internal/base/prose
            - inquest/internal/analysis/shell
          deny: [{pkg: inquest, desc: explanations know nothing of rules}]
        diagnose:
          files: ["**/internal/analysis/diagnose/*.go", "**/internal/analysis/diagnose/{collect,facts,message}/*.go", "!$test"]
          list-mode: lax
          allow:
            - inquest/index$
            - inquest/internal/analysis/diagnose$
            - inquest/internal/analysis/diagnose/collect
            - inquest/internal/analysis/diagnose/message
            - inquest/internal/analysis/errtext
            - inquest/internal/analysis/explain
            - inquest/internal/analysis/graph
            - inquest/internal/base/match
            - inquest/internal/base/prose
          deny: [{pkg: inquest, desc: the driver and the linker know no one rule}]
        rules:
          files: ["**/internal/analysis/rules/*.go", "**/internal/analysis/rules/*/*.go", "!$test"]
          list-mode: lax
          allow:
            - inquest/index$
            - inquest/internal/analysis/diagnose
            - inquest/internal/analysis/errtext
            - inquest/internal/analysis/explain
            - inquest/internal/analysis/graph
            - inquest/internal/base/match
            - inquest/internal/base/prose
            - inquest/internal/analysis/shell
          deny: [{pkg: inquest, desc: rules know nothing of files or terminals}]
        casefile:
          files: ["**/internal/casefile/*.go", "!$test"]
          list-mode: lax
          allow:
            - inquest/archive
            - inquest/index$
            - inquest/internal/base/atomicfile
            - inquest/internal/view/describe
            - inquest/internal/analysis/diagnose
            - inquest/internal/analysis/errtext
            - inquest/internal/analysis/explain
            - inquest/internal/analysis/graph
            - inquest/internal/kube
            - inquest/internal/view/get
            - inquest/internal/casefile/mask
            - inquest/internal/base/match
            - inquest/internal/base/prose
            - inquest/internal/base/realpath
            - inquest/internal/view/show
            - inquest/internal/base/timebin
          deny: [{pkg: inquest, desc: a case knows nothing of flags or screens}]
        output:
          files: ["**/internal/{marks,report,diff}/*.go", "!$test"]
          list-mode: lax
          allow:
            - inquest/internal/base/atomicfile
            - inquest/internal/casefile
            - inquest/internal/view/describe
            - inquest/internal/analysis/diagnose
            - inquest/internal/analysis/errtext
            - inquest/internal/analysis/explain
            - inquest/internal/analysis/graph
            - inquest/internal/kube/ignition
            - inquest/internal/kube
            - inquest/internal/view/get
            - inquest/internal/casefile/marks
            - inquest/internal/casefile/mask
            - inquest/internal/base/match
            - inquest/internal/base/prose
            - inquest/internal/base/realpath
            - inquest/internal/view/report
            - inquest/internal/view/show
            - inquest/internal/base/timebin
            - inquest/archive
            - inquest/index$
          deny: [{pkg: inquest, desc: output knows nothing of the front ends}]
        front-ends:
          files: ["**/tui/*.go", "**/internal/mcp/*.go", "!$test"]
          deny:
            - {pkg: inquest/tui, desc: front ends share logic only through casefile and report}
            - {pkg: inquest/internal/mcp, desc: front ends share logic only through casefile and report}
        synth:
          files: ["**/internal/demo/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: inquest, desc: made-up clusters must not depend on the code that they test}]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, golines]
  settings:
    golines:
      max-len: 160
      reformat-tags: false
