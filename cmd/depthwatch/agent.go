package main

import (
	"os"

	"github.com/spf13/cobra"
)

// inAgentsShell reports whether a command was started by an agent's host, by the variables that
// hosts set for that purpose. It keeps a well-meaning agent from speaking for the user, and is no
// defence against one that hides them.
func inAgentsShell() bool {
	for _, name := range []string{"CLAUDECODE", "AI_AGENT", "CURSOR_AGENT", "GEMINI_CLI", "CODEX_THREAD_ID", "CODEX_SANDBOX"} {
		if os.Getenv(name) != "" {
			return true
		}
	}
	shell := os.Getenv("OPENCLAW_SHELL") // "tui-local" is what a person types in its terminal
	return shell == "exec" || shell == "acp"
}

// withAgentFlag gives a command --agent, which is set by default in an agent's shell.
func withAgentFlag(command *cobra.Command, byAgent *bool, usage string) *cobra.Command {
	command.Flags().BoolVar(byAgent, "agent", inAgentsShell(), usage+"; the default in an agent's shell")
	return command
}

// askThePerson is what an agent is told of a thing that only a person may do.
const askThePerson = "ask the user to run this command in a terminal of their own"
