package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/internal/doctor"
	"github.com/depthwatch/depthwatch/internal/terminal"
)

func doctorCommand(flags *settingsFlags) *cobra.Command {
	options := doctor.Options{Load: flags.load}
	var asJSON bool
	command := &cobra.Command{
		Use:   "doctor [SOURCE]",
		Short: "Test the whole set-up and say what to mend",
		Long: "Test the settings, stores, camera, floor, clock and installed hooks, and say what to mend.\n" +
			"Without a SOURCE, the camera is the running sidecar's, or else that of the settings.\nThe exit code is 3 if there is a problem.",
		Example: `  depthwatch doctor
  depthwatch doctor realsense --mount 0.6,20`,
		RunE: func(command *cobra.Command, args []string) error {
			out := command.OutOrStdout()
			options.Out = out
			findings := []doctor.Finding{}
			options.Source, options.Tell = args, func(found doctor.Finding) {
				if findings = append(findings, found); !asJSON {
					printFinding(out, found)
				}
			}
			problems := doctor.Examine(command.Context(), options)
			if asJSON {
				if err := json.NewEncoder(out).Encode(findings); err != nil {
					return err
				}
			}
			if problems > 0 {
				return finding{fmt.Errorf("problems to mend: %d", problems)}
			}
			return nil
		},
	}
	command.Flags().StringVar(&options.Project, "project", ".", "the project `DIR` whose hooks are tried")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

// printFinding leaves the further lines of a mend at the margin, so that they can be pasted.
func printFinding(out io.Writer, found doctor.Finding) {
	colours := map[doctor.Verdict]terminal.Colour{doctor.OK: terminal.Green, doctor.Note: terminal.Yellow, doctor.Problem: terminal.Red}
	verdict := colours[found.Verdict].Paint(out, fmt.Sprintf("%-7s", found.Verdict))
	fmt.Fprintf(out, "%s  %-12s  %s\n", verdict, found.Check, found.Text)
	if found.Mend != "" {
		fmt.Fprintf(out, "%s-> %s\n", strings.Repeat(" ", 23), found.Mend)
	}
}
