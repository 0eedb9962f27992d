#!/usr/bin/env bash
# Installs OpenClaw, and the newer Node.js that it needs, under $CI_TOOLS, and runs the test against it.
set -euo pipefail
cd "$(dirname "$0")/../.."
. .ci/env
prefix=$CI_TOOLS/openclaw-2026.9.6
export TEST_OPENCLAW_NODE=$prefix/node/bin/node TEST_OPENCLAW=$prefix/node_modules/openclaw/openclaw.mjs

[ -x "$TEST_OPENCLAW_NODE" ] || micromamba create --quiet --yes --prefix "$prefix/node" --channel conda-forge 'nodejs>=24.16,<25'
[ -f "$TEST_OPENCLAW" ] || PATH=$prefix/node/bin:$PATH npm install --silent --no-fund --no-audit --prefix "$prefix" "openclaw@${prefix##*-}"
go test -count=1 -timeout=30m -tags openclaw -run TestOpenClaw ./internal/hosttest "$@"
