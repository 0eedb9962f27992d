// Package hosttest holds the tests that drive real agent hosts against a mock Messages API, and
// judge depthwatch by what that API receives.
//
// A host runs with a scratch home, an empty environment and no network but loopback, which needs
// Linux. TEST_CLAUDE names Claude Code's binary. The OpenClaw test is built with the tag openclaw.
package hosttest
