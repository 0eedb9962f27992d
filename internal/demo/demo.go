// Package demo plays a simulated tour and a scripted conversation through a real sidecar and the real hooks.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/depthwatch/depthwatch/configs"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/hooks"
	"github.com/depthwatch/depthwatch/internal/sidecar"
	"github.com/depthwatch/depthwatch/internal/source"
	"github.com/depthwatch/depthwatch/internal/terminal"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/client"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

const (
	fastForward = 15
	lookEvery   = 8 * time.Second // of the tour's own time
)

// script is what the user and the agent say to each other, in turn, before the tour.
func script() []hooks.Event {
	return []hooks.Event{
		{Name: hooks.UserPromptSubmit, Prompt: "Take the school group round the museum. Never enter the loading dock."},
		{Name: hooks.Stop, Reply: "The lift is busy, so I suggest the ramp. Shall I go with it?"},
		{Name: hooks.UserPromptSubmit, Prompt: "Yes, let's go with the ramp."},
		{Name: hooks.Stop, Reply: "On my way.\n- [x] Greet the group\n- [ ] Visit the meteorite case\n- [ ] Return to the dock"},
	}
}

// Run plays the demo to out, with a temporary state folder and free ports. With stay, the tour and
// its live view then go on until ctx ends.
func Run(ctx context.Context, out io.Writer, stay bool) error {
	dir, err := os.MkdirTemp("", "depthwatch-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	settings := configs.Defaults()
	settings.Store.StateDir, settings.Store.Patient = dir, true
	settings.HTTP.Listen, settings.NATS.Listen = "127.0.0.1:0", "127.0.0.1:0"

	tour, err := newDirectedTour()
	if err != nil {
		return err
	}
	settings.Store.Clock = tour.now
	spec := source.Spec{Settings: settings, Args: []string{source.Sim}, Log: slog.New(slog.DiscardHandler), Camera: tour}
	running, err := sidecar.Open(spec)
	if err != nil {
		return err
	}
	defer running.Close()
	store, err := snapshot.Open(settings.Store)
	if err != nil {
		return err
	}
	defer store.Close()

	s := &show{out: out, project: dir, tour: tour, store: store, hooks: hooks.New(store, settings.Hooks)}
	ctx, stop := context.WithCancel(ctx)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return running.Run(ctx) })
	group.Go(func() error {
		defer stop()
		if err := s.play(ctx); err != nil || !stay {
			return err
		}
		fmt.Fprintf(out, "\nLive view: %s\nThe tour goes on until you press Ctrl-C.\n", terminal.Address(out, running.Addresses.LiveView))
		return tour.driveTo(ctx, math.MaxInt64, 1)
	})
	if err := group.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

type show struct {
	out     io.Writer
	project string
	tour    *directedTour
	store   *snapshot.Store
	hooks   *hooks.Handler

	at   time.Duration // how far the tour has come
	said string        // its last sentence
}

func (s *show) play(ctx context.Context) error {
	s.heading("A scripted conversation")
	s.tell(ctx, hooks.Event{Name: hooks.SessionStart, Source: hooks.Startup})
	for _, event := range script() {
		s.tell(ctx, event)
		speaker := "user: "
		if event.Reply != "" {
			speaker = "agent:"
		}
		fmt.Fprintln(s.out, speaker, strings.ReplaceAll(event.Prompt+event.Reply, "\n", "\n       "))
	}

	s.heading(fmt.Sprintf("\nThe simulated tour, at %d times its speed: one sentence for each depth frame", fastForward))
	if err := s.narrateTo(ctx, sim.BeforeIncidents); err != nil {
		return err
	}
	s.tell(ctx, hooks.Event{Name: hooks.PreCompact, Trigger: "auto"})
	s.heading("\nThe agent's context is full. During the compaction the robot drives on, and a visitor holds it up")
	if err := s.narrateTo(ctx, sim.AfterIncidents); err != nil {
		return err
	}
	answer := s.tell(ctx, hooks.Event{Name: hooks.SessionStart, Source: hooks.Compact})
	s.heading("\nAfter the compaction, the agent is given this")
	_, err := fmt.Fprintf(s.out, "\n%s\n", strings.TrimSpace(answer.Context))
	return err
}

func (s *show) heading(text string) {
	fmt.Fprintln(s.out, terminal.Bold.Paint(s.out, text+":"))
}

// tell gives the hooks an event, as an agent host would.
func (s *show) tell(ctx context.Context, event hooks.Event) hooks.Answer {
	event.Key, event.Project = conversation.Key{Conversation: "demo"}, s.project
	answer := s.hooks.Handle(ctx, event)
	for _, problem := range answer.Problems {
		fmt.Fprintln(s.out, "problem:", problem)
	}
	return answer
}

// narrateTo drives on, and now and then prints the sidecar's sentence if that has changed.
func (s *show) narrateTo(ctx context.Context, until time.Duration) error {
	for s.at < until {
		s.at = min(s.at+lookEvery, until)
		if err := s.tour.driveTo(ctx, s.at, fastForward); err != nil {
			return err
		}
		if state := client.New(s.store).Live(ctx); state.Sentence.String() != s.said {
			s.said = state.Sentence.String()
			fmt.Fprintf(s.out, "%3.0f s  %-15s  %s\n", s.at.Seconds(), state.Decision, s.said)
		}
	}
	return nil
}
