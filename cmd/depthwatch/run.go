package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/internal/sidecar"
	"github.com/depthwatch/depthwatch/internal/source"
	"github.com/depthwatch/depthwatch/internal/terminal"
)

func runCommand(flags *settingsFlags) *cobra.Command {
	return withSource(flags, &cobra.Command{
		Use:   "run [SOURCE]",
		Short: "Run the sidecar",
		Long:  "Run the sidecar: summarise every frame, keep the live state, and serve it to hooks, HTTP, NATS and Redis.",
		Example: `  depthwatch run realsense
  depthwatch run nats --redis redis://127.0.0.1:6379
  depthwatch run tour.bag --loop
  depthwatch run --config android-bot.yaml`,
	}, func(ctx context.Context, command *cobra.Command, spec source.Spec) error {
		collectSooner()
		running, err := sidecar.Open(spec)
		if err != nil {
			return err
		}
		fmt.Fprintln(command.OutOrStdout(), "Live view:", terminal.Address(command.OutOrStdout(), running.Addresses.LiveView))
		return errors.Join(running.Run(ctx), running.Close())
	})
}

// collectSooner quarters the room for garbage, unless the user has chosen it. Nearly all of the heap is frames and
// grids, which last and hold no pointers, so a collection costs little and Go's usual doubling would only waste memory.
func collectSooner() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
}

func publishCommand(flags *settingsFlags) *cobra.Command {
	return withSource(flags, &cobra.Command{
		Use:   "publish [SOURCE]",
		Short: "Send a source's frames to NATS",
		Long:  "Send a source's frames and robot reports to NATS, at their own pace. With no --nats they go to this user's sidecar.",
		Example: `  depthwatch publish tour.bag --loop
  depthwatch publish realsense --nats nats://robot.local:4222`,
	}, func(ctx context.Context, _ *cobra.Command, spec source.Spec) error {
		return sidecar.Publish(ctx, spec)
	})
}

// withSource completes a command that reads a SOURCE until it is stopped.
func withSource(flags *settingsFlags, command *cobra.Command, action func(context.Context, *cobra.Command, source.Spec) error) *cobra.Command {
	loop := command.Flags().Bool("loop", false, "repeat a recording")
	command.Long += "\n\nSOURCE is " + source.Kinds + ".\nWithout one, the setting `source` serves."
	command.ValidArgsFunction = cobra.FixedCompletions([]string{"ros2", "realsense", source.NATS, source.Sim}, cobra.ShellCompDirectiveDefault)
	command.RunE = flags.run(func(command *cobra.Command, settings *configs.Settings, args []string) error {
		spec := source.Spec{Settings: settings, Args: args, Loop: *loop, Log: terminal.Logger(command.ErrOrStderr())}
		if spec.Name() == "" {
			return usageError{errors.New("name a source: " + source.Kinds)}
		}
		ctx, stop := untilStopped(command)
		defer stop()
		return action(ctx, command, spec)
	})
	return command
}

// untilStopped returns a context that ends on SIGINT or SIGTERM. A second signal ends the process at once.
func untilStopped(command *cobra.Command) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
