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
    nolintlint:
      require-explanation: true
      require-specific: true
    # Each folder imports only those above it in docs/architecture.md.
    depguard:
      rules:
        depth:
          files: ["${base-path}/depth/**", "!$test"]
          list-mode: lax
          allow: [github.com/depthwatch/depthwatch/depth]
          deny: [&ours {pkg: github.com/depthwatch/depthwatch/, desc: see the layers in docs/architecture.md}]
  exclusions:
    presets: [std-error-handling]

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
