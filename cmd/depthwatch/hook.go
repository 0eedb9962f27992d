package main

import (
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	_ "github.com/depthwatch/depthwatch/cmd/depthwatch/internal/oneshot" // acts before main does
	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/hooks/claude"
	"github.com/depthwatch/depthwatch/snapshot"
)

// hookMemory is a soft limit in bytes. Without it, one giant transcript row lets garbage pile up to twice its size.
const hookMemory = 56 << 20

func hookCommand(flags *settingsFlags) *cobra.Command {
	serve := func(command *cobra.Command, usage error) {
		signal.Ignore(syscall.SIGPIPE) // a host that has stopped listening is no failure either
		debug.SetMemoryLimit(hookMemory)
		debug.SetGCPercent(-1) // below that limit, a process this short has no use for a collection
		hooks.Serve(command.InOrStdin(), command.OutOrStdout(), command.ErrOrStderr(), claude.Protocol, func() (*hooks.Handler, error) {
			if usage != nil {
				return nil, usage
			}
			return openHooks(flags)
		})
	}
	command := &cobra.Command{
		Use:   "hook",
		Short: "Answer one event of an agent host",
		Long: "Answer one event of an agent host: JSON on stdin, the answer on stdout. `depthwatch install` registers it.\n" +
			"It always exits with status 0 within hooks.deadline, and says in its answer what failed.",
		Example: `  echo '{"hook_event_name":"SessionStart","source":"compact","session_id":"try"}' | depthwatch hook`,
		Run:     func(command *cobra.Command, args []string) { serve(command, cobra.NoArgs(command, args)) },
	}
	command.SetFlagErrorFunc(func(command *cobra.Command, usage error) error {
		serve(command, usage)
		return nil
	})
	return command
}

// openHooks returns a handler for a process that answers one event.
func openHooks(flags *settingsFlags) (*hooks.Handler, error) {
	settings, err := flags.load()
	if err != nil {
		return nil, err
	}
	settings.Store.OneShot = true
	store, err := snapshot.Open(settings.Store)
	if err != nil {
		return nil, err
	}
	return hooks.New(store, settings.Hooks), nil
}
