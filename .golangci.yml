version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [summarize, color] # the names of a package and of NO_COLOR
    nolintlint:
      require-explanation: true
      require-specific: true
    # Each folder imports only those above it in docs/architecture.md.
    depguard:
      rules:
        depth:
          files: ["${base-path}/depth/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/depthwatch/depthwatch/depth
          deny: &other-layers
            - {pkg: github.com/depthwatch/depthwatch/, desc: see the layers in docs/architecture.md}
        summarize:
          files: ["${base-path}/summarize/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/depthwatch/depthwatch/depth
            - github.com/depthwatch/depthwatch/summarize
          deny: *other-layers
        snapshot:
          files: ["${base-path}/snapshot/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/depthwatch/depthwatch/depth
            - github.com/depthwatch/depthwatch/summarize
            - github.com/depthwatch/depthwatch/snapshot
          deny: *other-layers
        hooks:
          files: ["${base-path}/hooks/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/depthwatch/depthwatch/depth
            - github.com/depthwatch/depthwatch/summarize
            - github.com/depthwatch/depthwatch/snapshot
            - github.com/depthwatch/depthwatch/hooks
          deny: *other-layers
        bench:
          files: ["${base-path}/bench/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/depthwatch/depthwatch/depth
            - github.com/depthwatch/depthwatch/summarize
            - github.com/depthwatch/depthwatch/snapshot
            - github.com/depthwatch/depthwatch/hooks
            - github.com/depthwatch/depthwatch/bench
          deny: *other-layers
        configs:
          files: ["${base-path}/configs/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/depthwatch/depthwatch/depth
            - github.com/depthwatch/depthwatch/summarize
            - github.com/depthwatch/depthwatch/snapshot
            - github.com/depthwatch/depthwatch/hooks
            - github.com/depthwatch/depthwatch/bench
            - github.com/depthwatch/depthwatch/configs
          deny: *other-layers
        test-helpers:
          files: ["!$test"]
          deny:
            - {pkg: github.com/depthwatch/depthwatch/internal/testenv, desc: only for tests}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _generate/, text: dot-imports} # so that an avo generator reads like assembly

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/depthwatch/depthwatch]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-serial-runners: true
