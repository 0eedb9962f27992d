package main

import (
	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/internal/replay"
	"github.com/depthwatch/depthwatch/internal/source"
	"github.com/depthwatch/depthwatch/internal/terminal"
)

func summarizeCommand(flags *settingsFlags) *cobra.Command {
	var options replay.Options
	command := &cobra.Command{
		Use:     "summarize PATH...",
		Aliases: []string{"summarise"},
		Short:   "Print a line for each frame of a recording",
		Long:    "Print a line for each frame of a recording, as fast as it can be read.\nPATH is a bag, an image, a folder of images or a glob.",
		Example: `  depthwatch summarize tour.bag
  depthwatch summarize frames/ --camera d435 --json
  depthwatch summarize frame.png --intrinsics 525,525,319.5,239.5 --png pictures`,
		Args: cobra.MinimumNArgs(1),
		RunE: flags.run(func(command *cobra.Command, settings *configs.Settings, paths []string) error {
			if !terminal.Is(command.OutOrStdout()) { // on a terminal, the lines themselves show progress
				progress := terminal.NewProgress(command.ErrOrStderr(), "summarising")
				defer progress.Clear()
				options.Progress = progress.Set
			}
			spec := source.Spec{Settings: settings, Args: paths, Log: terminal.Notes(command.ErrOrStderr())}
			collectSooner()
			return replay.Summarize(command.Context(), command.OutOrStdout(), spec, options)
		}),
	}
	command.Flags().BoolVar(&options.JSON, "json", false, "print JSON Lines")
	command.Flags().StringVar(&options.PNG, "png", "", "draw each frame's classes and a view from above into `DIR`")
	return command
}
