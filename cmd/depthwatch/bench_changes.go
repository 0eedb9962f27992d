package main

import (
	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/internal/measure"
)

func benchChangesCommand() *cobra.Command {
	command := withTrials(&cobra.Command{
		Use:   "changes",
		Short: "Score what is found to have changed between two simulated laps",
		Long: `Drive two laps of seeded halls, with ordinary odometry and a localiser that is 5 cm and 1° out.
One hall in three is still, and must give no event. In the others things are added, removed and
moved between the laps, while people walk about. The exit code is 3 if a target is missed.`,
		Example: `  depthwatch bench changes
  depthwatch bench changes --seed 7 --show 4 --png maps`,
	}, "halls", 24, measure.Changes)
	command.Flags().Lookup("show").Usage = "drive only number `N` of the seed's halls"
	return command
}
