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
    # The floors: a package imports only those to its left in docs/architecture.md.
    depguard:
      rules:
        libraries:
          files: ["!$test"]
          list-mode: lax
          allow: [k8s.io/apimachinery/pkg/api/resource, k8s.io/apimachinery/pkg/fields, k8s.io/apimachinery/pkg/labels,
            k8s.io/apimachinery/pkg/selection, k8s.io/apimachinery/pkg/util/duration, k8s.io/client-go/util/jsonpath]
          deny: [{pkg: k8s.io, desc: "one binary reads every release, so it has no API types"}]
        # serve only listens, on loopback.
        offline: {files: ["!$test", "!**/internal/tools/**", "!**/internal/serve/**"], list-mode: lax, deny: [{pkg: net/http, desc: inquest connects to nothing}]}
        base: {files: ["**/internal/{base,demo}/**", "**/archive/*.go", "!$test"], list-mode: lax, deny: &above [{pkg: inquest, desc: it is on a higher floor}],
          allow: [inquest/internal/base]}
        index: {files: ["**/index/**", "!$test"], list-mode: lax, deny: *above,
          allow: [inquest/internal/base, inquest/archive, inquest/index/internal]}
        kube: {files: ["**/internal/kube/**", "**/internal/casefile/mask/**", "!$test"], list-mode: lax, deny: *above,
          allow: [inquest/internal/base, inquest/index, inquest/internal/kube]}
        analysis: {files: ["**/internal/analysis/**", "!$test"], list-mode: lax, deny: *above,
          allow: [inquest/internal/base, inquest/index, inquest/internal/kube, inquest/internal/analysis]}
        casefile: {files: ["**/internal/casefile/**", "!$test"], list-mode: lax, deny: *above,
          allow: [inquest/internal/base, inquest/archive, inquest/index, inquest/internal/kube, inquest/internal/analysis, inquest/internal/casefile]}
        views-and-front-ends: {files: ["**/internal/{view,mcp}/**", "**/tui/*.go", "!$test"], list-mode: lax, deny: *above,
          allow: [inquest/internal/base, inquest/archive, inquest/index, inquest/internal/kube, inquest/internal/analysis, inquest/internal/casefile,
            inquest/internal/view]}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, golines]
  settings:
    golines:
      max-len: 160
      reformat-tags: false
