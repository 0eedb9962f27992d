package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
)

func reportCommand(flags *settingsFlags) *cobra.Command {
	var report depth.Report
	command := &cobra.Command{
		Use:   "report",
		Short: "Send a robot report to the sidecar",
		Long:  "Send a robot report to the sidecar, through Redis if that is on another machine. What is left out stays as it was.\nThe command succeeds only once the sidecar has taken the report.",
		Example: `  depthwatch report --waypoint 3 --progress 0.6 --decision "paused for obstacle"
  depthwatch report --pose 4.2,-1.5,1.57
  depthwatch report --clear-blind`,
		Args: cobra.NoArgs,
		RunE: flags.withStore(func(command *cobra.Command, store *snapshot.Store, _ []string) error {
			if report == (depth.Report{ByAgent: report.ByAgent, Stamp: report.Stamp}) {
				return usageError{errors.New("nothing to report: give --waypoint, --progress, --decision, --status, --pose, --odom, --map or --clear-blind")}
			}
			if report.ClearBlind && report.ByAgent {
				return usageError{errors.New("only a person who has looked can clear the blind stretch: " + askThePerson)}
			}
			if err := report.Validate(); err != nil {
				return usageError{err}
			}
			return client.New(store).Report(command.Context(), report)
		}),
	}
	own := command.Flags()
	own.SortFlags = false
	own.StringVar((*string)(&report.Waypoint), "waypoint", "", "the id or name of the `STOP` that the robot is at")
	own.Func("progress", "the `FRACTION` of the tour that is done, as 0.6 or 60%", func(text string) (err error) {
		report.Progress, err = parseProgress(text)
		return err
	})
	own.StringVar(&report.Decision, "decision", "", "what the robot last decided, as `TEXT`")
	own.StringVar(&report.Status, "status", "", "what the robot is doing, as `TEXT`")
	own.StringVar(&report.Map, "map", "", "the `NAME` of the map that its poses are on, such as a storey's")
	own.Func("pose", "the robot's place on its map, as `X,Y,THETA` in metres and radians", func(text string) (err error) {
		report.Pose, err = parsePose(text)
		return err
	})
	own.Func("odom", "its place by odometry, as `X,Y,THETA`; either may go on with Z,PITCH,ROLL", func(text string) (err error) {
		report.Odom, err = parsePose(text)
		return err
	})
	own.Float64Var((*float64)(&report.Stamp), "time", 0, "when this was true, in Unix `SECONDS` on the robot's clock (default now)")
	own.BoolVar(&report.ClearBlind, "clear-blind", false, "say that you have looked, and nothing is in the camera's blind stretch")
	return withAgentFlag(command, &report.ByAgent, "mark the report as the agent's own word, which confirms nothing")
}

func parseProgress(text string) (*float64, error) {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	progress, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil {
		return nil, errors.New("expected a fraction such as 0.6, or 60%")
	}
	if isPercent {
		progress /= 100
	}
	return &progress, nil
}

func parsePose(text string) (*depth.Pose, error) {
	var pose depth.Pose
	fields, parts := []*float64{&pose.X, &pose.Y, &pose.Theta, &pose.Z, &pose.Pitch, &pose.Roll}, strings.Split(text, ",")
	wrong := errors.New("expected three numbers, x,y,theta, or six with z,pitch,roll, in metres and radians with decimal points")
	// Six whole numbers are more likely three with decimal commas.
	if len(parts) != 3 && (len(parts) != len(fields) || !strings.Contains(text, ".")) {
		return nil, wrong
	}
	for i, part := range parts {
		var err error
		if *fields[i], err = strconv.ParseFloat(strings.TrimSpace(part), 64); err != nil {
			return nil, wrong
		}
	}
	return &pose, nil
}
