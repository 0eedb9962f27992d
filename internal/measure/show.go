package measure

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/depthwatch/depthwatch/bench/accuracy"
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// account is one scene or room in full: what is there, and what was made of each frame.
type account struct {
	Things  []string     `json:"things"`
	Frames  []moment     `json:"frames"`
	Outcome fmt.Stringer `json:"outcome"`
}

type moment struct {
	Pose    depth.Pose         `json:"pose"`
	Summary *summarize.Summary `json:"summary"`
}

func newAccount(room sim.Room) *account {
	a := new(account)
	for _, thing := range room.Things {
		a.Things = append(a.Things, thing.String())
	}
	return a
}

func (a *account) WriteText(w io.Writer) error {
	lines := slices.Concat(a.Things, []string{""})
	for _, m := range a.Frames {
		s := m.Summary
		lines = append(lines, fmt.Sprintf("at %5.2f,%5.2f facing %4.0f°: %-15s steer %3.0f° %.1f m  %s",
			m.Pose.X, m.Pose.Y, m.Pose.Theta*180/math.Pi, s.Decision, s.Steer.Bearing, s.Steer.Distance, s.Sentence))
	}
	_, err := fmt.Fprintf(w, "%s\n\n%s\n", strings.Join(lines, "\n"), a.Outcome)
	return err
}

func showScene(out Output, trials Trials) error {
	trial, err := accuracy.Try(new(sim.Renderer), trials.Seed, trials.Show)
	if err != nil {
		return err
	}
	a := newAccount(accuracy.NewScene(trials.Seed, trials.Show).Room)
	a.Frames, a.Outcome = []moment{{Summary: trial.Summary}}, trial.Verdict
	return errors.Join(trials.draw(trial, scenePicture, trials.Show), out.write(a))
}
