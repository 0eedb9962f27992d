package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/internal/show"
	"github.com/depthwatch/depthwatch/snapshot"
)

func statusCommand(flags *settingsFlags) *cobra.Command {
	var all, exitCode bool
	command := &cobra.Command{
		Use:   "status",
		Short: "Show the live state",
		Long:  "Show the live state, from the sidecar or else from Redis, and the count of compactions.",
		Example: `  depthwatch status
  depthwatch status --json --exit-code
  depthwatch status --all --redis redis://fleet.local`,
		Args: cobra.NoArgs,
		RunE: flags.withStore(func(command *cobra.Command, store *snapshot.Store, _ []string) (err error) {
			var fleet []snapshot.Status
			if all {
				fleet = store.Fleet(command.Context())
				err = outputList(command, fleet, show.Fleet, "no robot was found")
			} else {
				fleet = []snapshot.Status{store.Status(command.Context())}
				err = output(command, fleet[0], show.Status)
			}
			if err != nil || !exitCode {
				return err
			}
			return requireFresh(fleet)
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "list every robot in the state folder and in Redis")
	command.Flags().BoolVar(&exitCode, "exit-code", false, "exit with 3 unless depth is fresh")
	return withJSON(command)
}

func requireFresh(fleet []snapshot.Status) error {
	if len(fleet) == 0 {
		return finding{errors.New("no robot has fresh depth")}
	}
	for _, status := range fleet {
		if status.Stale {
			return finding{fmt.Errorf("%s: %s", status.Entity, status.Trouble())}
		}
	}
	return nil
}

func eventsCommand(flags *settingsFlags) *cobra.Command {
	var since time.Duration
	command := &cobra.Command{
		Use:   "events",
		Short: "Show what happened",
		Long:  "Show what happened, oldest first: obstacles that appeared and cleared, waypoints reached, and the camera's faults.\nThe last 1000 events are kept.",
		Example: `  depthwatch events
  depthwatch events --since 10m --json`,
		Args: cobra.NoArgs,
		RunE: flags.withStore(func(command *cobra.Command, store *snapshot.Store, _ []string) error {
			events, err := store.Events(command.Context(), since)
			if err != nil {
				return usageError{err}
			}
			none := fmt.Sprintf("no events in the last %s", snapshot.Age(since))
			if len(events) == 0 {
				switch live := store.Live(command.Context()); live.Condition {
				case snapshot.RedisUnreachable, snapshot.NoSuchEntity:
					return errors.New("the events cannot be read: " + live.Trouble())
				case snapshot.SidecarDown:
					none += ", and " + live.Trouble()
				}
			}
			return outputList(command, events, show.Events, none)
		}),
	}
	command.Flags().DurationVar(&since, "since", time.Hour, "how far back to look")
	return withJSON(command)
}
