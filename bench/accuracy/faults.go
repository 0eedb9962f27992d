package accuracy

import (
	"fmt"
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// Fault is a way in which the summary of one frame of a drive is wrong.
type Fault string

// The faults, gravest first.
const (
	OverstatedNear Fault = "overstated within 1.5 m"
	Overstated     Fault = "overstated"
	FalseStop      Fault = "false stop"
	Understated    Fault = "understated"
	NotThere       Fault = "not there"
)

const (
	nearby       = 1.5  // metres
	placeMargin  = 0.2  // metres between a listed obstacle and the nearest real thing,
	placeShare   = 0.06 // plus this share of its distance
	walkerFrames = 5    // for which a walker may be listed where they were
)

// faultsOf returns what is wrong with the way and the decision of a summary.
func (b Bounds) faultsOf(summary *summarize.Summary, stopDistance float64) (faults []Fault) {
	if (Truth{Most: b.Most}).overstatedBy(summary.Ahead.Free) {
		if b.Most <= nearby {
			faults = append(faults, OverstatedNear)
		}
		faults = append(faults, Overstated)
	}
	owed := b.Least
	if summary.Ahead.Until == summarize.UntilUnknown {
		owed = b.Visible
	}
	goesOn := summary.Decision == summarize.Proceed || summary.Decision == summarize.SlowDown
	if !goesOn && leastAllowed(owed) >= stopDistance {
		faults = append(faults, FalseStop)
	}
	if summary.Ahead.Free < leastAllowed(owed) {
		faults = append(faults, Understated)
	}
	return faults
}

// phantom describes the first listed obstacle that is near nothing real in any of the recent instants.
// A drop must be near a pit. It returns the empty string if all are real.
func (b Bounds) phantom(obstacles []summarize.Obstacle, recent []instant, front depth.Pose, body sim.Body) string {
	for _, o := range obstacles {
		if o.Type == summarize.Unknown && o.Direction == summarize.InTheWay && b.Visible < b.Least && o.Distance >= leastAllowed(b.Visible) && o.Distance <= b.Least {
			continue // it stands for the stretch that cannot be seen
		}
		place := sim.Ahead(depth.Pose{X: front.X, Y: front.Y, Theta: front.Theta + o.Bearing*math.Pi/180}, o.Distance)
		explains := func(t sim.Thing) bool {
			return !t.Ground && t.Bottom < front.Z+body.Height+placeMargin && (o.Type != summarize.Drop || t.Shape == sim.Pit) &&
				t.Distance(place.X, place.Y) <= placeMargin+placeShare*o.Distance
		}
		if !slices.ContainsFunc(recent, func(then instant) bool { return slices.ContainsFunc(then.room.Things, explains) }) {
			return fmt.Sprintf("%s at %.2f m, %.0f°, last seen %.1f s ago", o.Type, o.Distance, o.Bearing, o.Age)
		}
	}
	return ""
}
