package main

import (
	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/internal/mcpserver"
	"github.com/depthwatch/depthwatch/snapshot"
)

func mcpCommand(flags *settingsFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve the agent's tools over MCP, on standard input and output",
		Long: `Serve the tools look, way, history, double_check, remember, withdraw, recall and report to an MCP client.
"depthwatch install" registers this command with Claude Code and OpenClaw.`,
		Example: "  depthwatch mcp --entity guide",
		Args:    cobra.NoArgs,
		RunE: flags.run(func(command *cobra.Command, settings *configs.Settings, _ []string) error {
			return useStore(command, settings, func(store *snapshot.Store) error {
				return mcpserver.Serve(command.Context(), store, versionText())
			})
		}),
	}
}
