package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/depthwatch/depthwatch/internal/ask"
	"github.com/depthwatch/depthwatch/internal/show"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/live"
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
			var fleet []client.Status
			if all {
				fleet = client.New(store).Fleet(command.Context())
				err = outputList(command, fleet, show.Fleet, "no robot was found")
			} else {
				fleet = []client.Status{client.New(store).Status(command.Context())}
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

func requireFresh(fleet []client.Status) error {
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
	var span, near, about string
	command := &cobra.Command{
		Use:   "events",
		Short: "Show what happened",
		Long: "Show what happened, oldest first: what came and went, drops, blockages, stops reached, what the robot\n" +
			"reported, and outages, each with its stop and place. Events are kept for a week, as far as there is room.",
		Example: `  depthwatch events
  depthwatch events --since 10m --json
  depthwatch events --near "fossil hall"
  depthwatch events --about drops`,
		Args: cobra.NoArgs,
		RunE: flags.withStore(func(command *cobra.Command, store *snapshot.Store, _ []string) error {
			if about != "" {
				history, err := ask.NewClient(store).History(command.Context(), ask.Past{About: ask.Topic(about), Near: near, Since: span})
				return outputAnswer(command, history, history.Answer, asUsage(err))
			}
			none, usual := "no events", ask.Lately
			if near != "" {
				none, usual = "no events near there", live.KeepEvents
			}
			since, err := ask.ParseSince(span, usual)
			if err != nil {
				return usageError{err}
			}
			events, err := ask.NewClient(store).Events(command.Context(), since, near)
			if err != nil {
				return asUsage(err)
			}
			none += fmt.Sprintf(" in the last %s", clock.Age(since))
			if len(events) == 0 {
				switch state := client.New(store).Live(command.Context()); state.Condition {
				case live.RedisUnreachable, live.NoSuchEntity:
					return errors.New("the events cannot be read: " + state.Trouble())
				case live.SidecarDown:
					none += ", and " + state.Trouble()
				}
			}
			return outputList(command, events, show.Events, none)
		}),
	}
	command.Flags().StringVar(&span, "since", "", "how far back to look: a `TIME` such as 30m or 7d (default 1h, or 7d with --near)")
	command.Flags().StringVar(&near, "near", "", "show only what happened near `PLACE`: a stop, X,Y in metres, or here")
	command.Flags().StringVar(&about, "about", "", "tell in a few lines of one `TOPIC`: drops or blockages (of the last 7d by default), changes or events")
	return withJSON(command)
}
