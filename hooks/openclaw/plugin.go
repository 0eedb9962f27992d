// Package openclaw connects depthwatch to OpenClaw: the plugin that runs inside its Gateway, and
// the translation of that plugin's events for package hooks.
package openclaw

import (
	"embed"
	"os"
)

// Plugin holds, in its folder "plugin", the files of the OpenClaw plugin that calls depthwatch.
//
//go:embed plugin
var Plugin embed.FS

// LaunchFile is the name of the file, beside the plugin's own, that holds a [Launch].
const LaunchFile = "command.json"

// Launch tells the plugin how to run depthwatch.
type Launch struct {
	Command   string   `json:"command"`
	Args      []string `json:"args"`
	TimeoutMS int      `json:"timeoutMs"`
	// Workspace, if set, is the only one whose agents are served.
	Workspace string `json:"workspace,omitempty"`
}

// Subcommand is the depthwatch command that the plugin runs.
const Subcommand = "openclaw-hook"

// SameFolder reports whether two paths lead to one workspace.
func SameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
