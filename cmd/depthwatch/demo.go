package main

import (
	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/internal/demo"
)

func demoCommand() *cobra.Command {
	var stay bool
	command := &cobra.Command{
		Use:   "demo",
		Short: "Show a simulated tour, a compaction and the recovery block",
		Long: "Show a simulated tour through the real pipeline, a compaction, and the recovery block.\n" +
			"It needs no camera, reads no settings, and has its own temporary state and free ports.",
		Example: `  depthwatch demo
  depthwatch demo --stay`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, stop := untilStopped(command)
			defer stop()
			return demo.Run(ctx, command.OutOrStdout(), stay)
		},
	}
	command.Flags().BoolVar(&stay, "stay", false, "go on afterwards, with the live view open")
	return command
}
