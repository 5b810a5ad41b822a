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
      dot-import-whitelist: [inquest/internal/testkit]
    # Data flows one way: archive, index, diagnose, report, tui, cmd.
    depguard:
      rules:
        everywhere:
          deny:
            - {pkg: k8s.io, desc: one binary reads every release, so it reads fields leniently}
            - {pkg: net/http, desc: inquest opens no socket}
        archive:
          files: ["**/archive/*.go", "!$test"]
          list-mode: lax
          allow: [inquest/internal/parallel]
          deny: [{pkg: inquest, desc: archive knows nothing of Kubernetes}]
        index:
          files: ["**/index/**/*.go", "**/index/*.go", "!$test"]
          list-mode: lax
          allow: [inquest/archive, inquest/index/internal, inquest/internal/match, inquest/internal/parallel]
          deny: [{pkg: inquest, desc: index knows nothing of rules or terminals}]
        diagnose:
          files: ["**/internal/diagnose/*.go", "!$test"]
          list-mode: lax
          allow: [inquest/index, inquest/internal/match, inquest/internal/prose]
          deny: [{pkg: inquest, desc: rules see only the index}]
        output:
          files: ["**/internal/report/*.go", "**/internal/listing/*.go", "**/internal/diff/*.go"]
          deny: [{pkg: inquest/tui, desc: the UI builds on reports}]
        synth:
          files: ["**/internal/synth/*.go"]
          deny: [{pkg: inquest, desc: made-up clusters must not depend on the code that they test}]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, golines]
  settings:
    golines:
      max-len: 160
      reformat-tags: false
