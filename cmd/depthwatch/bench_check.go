package main

import (
	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/internal/measure"
)

func benchCheckCommand() *cobra.Command {
	command := withTrials(&cobra.Command{
		Use:   "check",
		Short: "Score the recovery block of a robot that drives on during compactions",
		Long: `Tour simulated halls with drifting odometry and a localiser that is 5 cm and 1° out, and compact for 5 to 120 s
on the way. Score "Obstacle status" and "Meanwhile" against what really happened.
The exit code is 3 if a target is missed.`,
		Example: `  depthwatch bench check
  depthwatch bench check --seed 7 --compactions 50
  depthwatch bench check --seed 7 --show 12`,
	}, "compactions", 500, measure.Compactions)
	command.Flags().Lookup("png").Hidden = true // a compaction has no one frame to draw
	return command
}
