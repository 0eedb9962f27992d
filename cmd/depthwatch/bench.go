package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/bench/baseline"
	"github.com/depthwatch/depthwatch/bench/speed"
	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/internal/measure"
	"github.com/depthwatch/depthwatch/internal/source"
	"github.com/depthwatch/depthwatch/internal/terminal"
)

func benchCommand(flags *settingsFlags) *cobra.Command {
	var plan speed.Plan
	var against measure.Comparison
	command := &cobra.Command{
		Use:   "bench PATH",
		Short: "Measure speed on a recording, or accuracy in the simulator",
		Long: `Load a recording's frames, and time the summary of them on one thread: each stage, the
allocations, the portable kernel and the limit that reading the pixels sets.
The exit code is 3 on a regression against --compare.`,
		Example: `  depthwatch bench tour.bag
  depthwatch bench --render 1280x720
  depthwatch bench tour.bag --json > saved.json
  depthwatch bench tour.bag --compare saved.json
  depthwatch bench tour.bag --only summarize --loops 100 --json`,
		Args: func(command *cobra.Command, paths []string) error {
			if command.Flags().Changed("render") == (len(paths) > 0) {
				return errors.New("give either a recording or --render WIDTHxHEIGHT")
			}
			return nil
		},
	}
	command.PersistentFlags().Bool("json", false, "print JSON")
	command.Flags().Func("only", "time one `PART` and do nothing else: summarize", func(part string) error {
		if plan.OnlySummary = part == "summarize"; !plan.OnlySummary {
			return errors.New("the part that can be timed alone is summarize")
		}
		return nil
	})
	countFlag(command, &plan.Loops, "loops", "make `N` passes over the frames (default: a few seconds' worth)")
	command.Flags().StringVar(&against.File, "compare", "", "compare with a run that --json saved in `FILE`")
	command.Flags().Float64Var(&against.Tolerance, "tolerance", 15, "call it a regression when slower by more than `PERCENT`")
	withFrames(flags, command, func(ctx context.Context, out measure.Output, in measure.Input) error {
		if !(against.Tolerance >= 0) {
			return usageError{errors.New("--tolerance must be 0 or more")}
		}
		return measure.Speed(ctx, out, in, plan, against)
	})
	command.AddCommand(benchSimCommand(), benchDriveCommand(), benchCheckCommand(), benchChangesCommand(),
		benchRaceCommand(flags, baseline.OpenCV(), "a tuned OpenCV pipeline"),
		benchRaceCommand(flags, baseline.OctoMap(), "OctoMap"))
	return command
}

func benchRaceCommand(flags *settingsFlags, peer baseline.Peer, rival string) *cobra.Command {
	loops, name := 20, strings.ToLower(peer.Name)
	command := &cobra.Command{
		Use:   name + " [PATH...]",
		Short: "Race the summary against " + rival,
		Long: "Build the " + peer.Name + ` baseline with this machine's C++ compiler, and have it take turns with the
summary: on each recording, then on rendered frames of 848x480 and 1280x720.`,
		Example: "  depthwatch bench " + name + " tour.bag frames/",
	}
	countFlag(command, &loops, "loops", "make `N` passes over the frames in each turn")
	withFrames(flags, command, func(ctx context.Context, out measure.Output, in measure.Input) error {
		return measure.Race(ctx, out, in, peer, loops)
	})
	return command
}

func benchSimCommand() *cobra.Command {
	return withTrials(&cobra.Command{
		Use:   "sim",
		Short: "Score the summary on simulated scenes",
		Long:  "Score the free distance and its limit against the truth of seeded scenes.\nThe exit code is 3 if a target is missed.",
		Example: `  depthwatch bench sim
  depthwatch bench sim --seed 7 --scenes 5000 --png failures`,
	}, "scenes", 1000, measure.Scenes)
}

func benchDriveCommand() *cobra.Command {
	drives := measure.Drives{Runs: 4, Failures: 5}
	command := withTrials(&cobra.Command{
		Use:   "drive",
		Short: "Score the summary on a simulated robot that drives",
		Long: `Score every frame of scripted drives against the truth, for each kind of scene and of pose.
Then drive a robot through rooms by the steer point and the decision alone.
The exit code is 3 if a target is missed.`,
		Example: `  depthwatch bench drive
  depthwatch bench drive --seed 7 --only rooms --rooms 20 --png failures
  depthwatch bench drive --seed 7 --scene follow,crowd --poses odometry,none --runs 10
  depthwatch bench drive --seed 7 --scene follow --poses none --show 1`,
	}, "rooms", 100, func(ctx context.Context, out measure.Output, trials measure.Trials) error {
		drives.Trials = trials
		return measure.Drive(ctx, out, drives)
	})
	flags := command.Flags()
	flags.Lookup("show").Usage = "describe room `N`, or run N of the --scene, frame by frame, and score nothing else"
	flags.StringSliceVar(&drives.Scenes, "scene", nil, "take only these `KINDS` of scene, and no rooms")
	flags.StringSliceVar(&drives.Poses, "poses", nil, "take only these `KINDS` of pose")
	flags.Func("only", "score one `PART`: frames or rooms", func(part string) error {
		if drives.NoRooms, drives.NoFrames = part == "frames", part == "rooms"; drives.NoRooms == drives.NoFrames {
			return errors.New("the parts are frames and rooms")
		}
		return nil
	})
	countFlag(command, &drives.Runs, "runs", "make `N` drives of each kind of scene, with a low and a high camera in turn")
	countFlag(command, &drives.Failures, "failures", "list up to `N` failures of each sort")
	return command
}

// withFrames completes a command that times frames.
func withFrames(flags *settingsFlags, command *cobra.Command, action func(context.Context, measure.Output, measure.Input) error) {
	var in measure.Input
	command.Flags().Var(&in.Render, "render", "use the simulator's frames at `WIDTHxHEIGHT`")
	command.Flags().BoolVar(&in.NoPoses, "no-poses", false, "time a robot without poses (default: the recording's, or else estimated ones)")
	countFlag(command, &in.Frames, "frames", "take at most `N` frames (default: 512 MiB of a recording, or 30 rendered)")
	command.RunE = flags.run(func(command *cobra.Command, settings *configs.Settings, paths []string) error {
		settings.Sensors = nil // the race is over one camera's frames
		in.Spec = source.Spec{Settings: settings, Args: paths, Log: terminal.Notes(command.ErrOrStderr())}
		return runBench(command, func(ctx context.Context, out measure.Output) error { return action(ctx, out, in) })
	})
}

// withTrials completes a command that scores a number of seeded things.
func withTrials(command *cobra.Command, things string, count int, action func(context.Context, measure.Output, measure.Trials) error) *cobra.Command {
	trials := measure.Trials{Count: count}
	countFlag(command, &trials.Count, things, "score `N` "+things)
	command.Flags().Uint64Var(&trials.Seed, "seed", 0, "draw them from seed `N` (default: a fresh one, which is printed)")
	command.Flags().IntVar(&trials.Show, "show", -1, "describe number `N` of the seed's "+things+" in full, and score none")
	command.Flags().Lookup("show").DefValue = "0" // which the help leaves out
	command.Flags().StringVar(&trials.Pictures, "png", "", "draw those that fail, or the one shown, into `DIR`")
	command.Args = cobra.NoArgs
	command.RunE = func(command *cobra.Command, _ []string) error {
		if !command.Flags().Changed("seed") {
			trials.Seed = rand.Uint64N(1e9)
		}
		return runBench(command, func(ctx context.Context, out measure.Output) error { return action(ctx, out, trials) })
	}
	return command
}

func runBench(command *cobra.Command, action func(context.Context, measure.Output) error) error {
	asJSON, err := command.Flags().GetBool("json")
	if err != nil {
		return err
	}
	ctx, stop := untilStopped(command)
	defer stop()
	err = action(ctx, measure.Output{Stdout: command.OutOrStdout(), Stderr: command.ErrOrStderr(), JSON: asJSON})
	switch {
	case errors.Is(err, measure.ErrMissed):
		return finding{err}
	case err != nil && ctx.Err() != nil:
		return errors.New("stopped before the end")
	}
	return err
}

// countFlag adds a flag for a number from 1 to a million. The default is what count holds.
func countFlag(command *cobra.Command, count *int, name, usage string) {
	const most = 1_000_000
	if *count != 0 {
		usage += fmt.Sprintf(" (default %d)", *count)
	}
	command.Flags().Func(name, usage, func(text string) (err error) {
		if *count, err = strconv.Atoi(text); err != nil || *count < 1 || *count > most {
			return fmt.Errorf("give a number from 1 to %d", most)
		}
		return nil
	})
}
