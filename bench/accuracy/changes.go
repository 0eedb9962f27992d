package accuracy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
)

// changeMargin is the metres between a listed change and the outline of the thing that it is of.
const changeMargin = 0.35

// Laps is the outcome of two laps of one gallery.
type Laps struct {
	Run    int    `json:"run"`
	Camera string `json:"camera"`
	Busy   bool   `json:"busy"`
	Made   int    `json:"made"`   // changes; a move is two
	Listed int    `json:"listed"` // by `changes`, or as events in a still world
	// Missed and False describe what was made and not listed, and what was listed and not made or listed twice.
	Missed []string `json:"missed,omitempty"`
	False  []string `json:"false,omitempty"`
}

// Changes is the outcome of [FindChanges].
type Changes struct {
	Seed uint64 `json:"seed"`
	Laps []Laps `json:"laps"`
}

// FindChanges drives two laps of some galleries, on every core: one in three still, and the rest with
// things changed between the laps and people walking about. It calls done, from any goroutine, with each map.
func FindChanges(ctx context.Context, seed uint64, runs []int, done func(Laps, *places.Map) error) (*Changes, error) {
	laps, err := inParallel(ctx, len(runs), func(renderer *sim.Renderer, i int) (Laps, error) {
		g := newGallery(seed, runs[i], runs[i]%3 != 2)
		t, err := g.newTourist(renderer)
		if err != nil {
			return Laps{}, err
		}
		laps, err := t.driveTwice(runs[i])
		if err != nil {
			return laps, err
		}
		return laps, done(laps, t.places)
	})
	return &Changes{seed, laps}, err
}

func (t *tourist) driveTwice(run int) (Laps, error) {
	laps := Laps{Run: run, Camera: cameraOf(run), Busy: t.walkers != nil, Made: len(t.gone) + len(t.come)}
	corners := []sim.Point{t.corners[1], t.corners[2], t.corners[3], t.corners[0]}
	if err := t.lap(corners, t.gone); err != nil {
		return laps, err
	}
	if t.reversed {
		slices.Reverse(corners[:3])
	}
	if err := t.lap(corners, t.come); err != nil {
		return laps, err
	}
	if !laps.Busy {
		for _, e := range t.events {
			laps.False = append(laps.False, t.describeFalse(e.Kind, e.Time, e.Place, e.Obstacle.Width, e.Obstacle.Height))
		}
		laps.Listed = len(laps.False)
		return laps, nil
	}
	listed := t.places.Changes(time.Time{})
	laps.Listed = len(listed)
	for i, piece := range slices.Concat(t.gone, t.come) {
		kind, thing := summarize.Cleared, sim.Place(t.origin, piece...)[0]
		if i >= len(t.gone) {
			kind = summarize.Appeared
		}
		if n := slices.IndexFunc(listed, func(c places.Change) bool {
			return c.Kind == kind && thing.Distance(c.Place.X, c.Place.Y) < changeMargin
		}); n >= 0 {
			listed = slices.Delete(listed, n, n+1)
		} else {
			laps.Missed = append(laps.Missed, fmt.Sprintf("%s: %s, %.1f m off the route", kind, thing, t.offRoute(piece[0].X, piece[0].Y)))
		}
	}
	for _, c := range listed {
		laps.False = append(laps.False, t.describeFalse(c.Kind, c.Before, c.Place, c.Width, c.Height))
	}
	return laps, nil
}

func (t *tourist) describeFalse(kind summarize.EventKind, when time.Time, at summarize.Place, width, height float64) string {
	nearest := slices.MinFunc(sim.Place(t.origin, t.everything()...), func(a, b sim.Thing) int {
		return cmp.Compare(a.Distance(at.X, at.Y), b.Distance(at.X, at.Y))
	})
	return fmt.Sprintf("%s after %.1f s, %.2f m wide and %.2f m high, %.1f m from a %s",
		kind, when.Sub(timeOf(0)).Seconds(), width, height, nearest.Distance(at.X, at.Y), nearest)
}

// changeTally counts over some galleries.
type changeTally struct{ runs, made, found, listed, stillRuns, stillEvents int }

// tally counts the galleries with one camera, or all for none.
func (c *Changes) tally(camera string) (t changeTally) {
	for _, laps := range c.Laps {
		switch {
		case camera != "" && laps.Camera != camera:
		case laps.Busy:
			t.runs, t.made, t.found, t.listed = t.runs+1, t.made+laps.Made, t.found+laps.Made-len(laps.Missed), t.listed+laps.Listed
		default:
			t.stillRuns, t.stillEvents = t.stillRuns+1, t.stillEvents+laps.Listed
		}
	}
	return t
}

// Check returns an error that names each missed target.
func (c *Changes) Check() error {
	var missed []string
	t := c.tally("")
	if t.stillEvents > 0 {
		missed = append(missed, fmt.Sprintf("%d events in still worlds (there may be none)", t.stillEvents))
	}
	if 10*t.found < 9*t.made {
		missed = append(missed, fmt.Sprintf("%d of %d changes found (90%% must be)", t.found, t.made))
	}
	if 10*t.found < 9*t.listed {
		missed = append(missed, fmt.Sprintf("%d of %d listed are true (90%% must be)", t.found, t.listed))
	}
	if missed == nil {
		return nil
	}
	return fmt.Errorf("with seed %d: %s", c.Seed, strings.Join(missed, ", "))
}

// WriteText writes a row for each camera, and the failures.
func (c *Changes) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Seed %d\n\nCAMERA\tSTILL HALLS\tEVENTS\tBUSY HALLS\tCHANGES\tFOUND\tLISTED\tTRUE\n", c.Seed)
	for _, row := range [...][2]string{{lowLevel, lowLevel}, {highPitched, highPitched}, {"all", ""}} {
		t := c.tally(row[1])
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%.1f%%\t%d\t%.1f%%\n", row[0], t.stillRuns, t.stillEvents, t.runs, t.made,
			100*float64(t.found)/float64(max(t.made, 1)), t.listed, 100*float64(t.found)/float64(max(t.listed, 1)))
	}
	fmt.Fprintln(table, "target\t\t0\t\t\t90%\t\t90%")
	for _, laps := range c.Laps {
		for _, missed := range laps.Missed {
			fmt.Fprintf(table, "hall %d, missed: %s\n", laps.Run, missed)
		}
		for _, wrong := range laps.False {
			fmt.Fprintf(table, "hall %d, false: %s\n", laps.Run, wrong)
		}
	}
	return table.Flush()
}
