package compare

import (
	"math"
	"math/cmplx"

	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

// A point on the floor is a complex number of metres: x + iy.
type point = complex128

// frame is a pose, and so the transform from its own axes.
type frame struct {
	at      point
	heading complex128 // of length 1
}

func frameOf(p summarize.Pose) frame { return frame{complex(p.X, p.Y), cmplx.Rect(1, p.Theta)} }

func (f frame) apply(p point) point { return f.at + f.heading*p }

func (f frame) local(p point) point { return (p - f.at) / f.heading }

// How far out poses may be, in metres and radians. A localiser's errors are those of two poses; odometry's
// are for each metre driven or radian turned.
const (
	mapError, mapTurnError     = 0.15, 0.04
	odomError, odomVeer        = 0.03, 0.017
	odomTurnError              = 0.03
	stillWithin, stillTurnUpTo = 0.1, 0.05
	// worstError is the error in metres beyond which two views that may overlap cannot be laid on each other.
	worstError = 1.0
)

// motion is how the robot has moved since the saving.
type motion struct {
	step        frame   // its base now, on the axes of its base then
	error, turn float64 // metres and radians by which that may be out
}

// errorAt returns by how many metres a point at some distance from the robot may be misplaced.
func (m motion) errorAt(distance float64) float64 { return m.error + m.turn*distance }

func (m motion) isStill() bool {
	return cmplx.Abs(m.step.at) < stillWithin && math.Abs(cmplx.Phase(m.step.heading)) < stillTurnUpTo && m.error < stillWithin
}

// motionBetween goes by odometry or by the map, whichever is surer: the first over a short way and
// across a relocalisation, the second over a long one and across a restart. It reports whether that is sure enough.
func motionBetween(was, now *live.State) (best motion, known bool) {
	a, b := was.Outlook, now.Outlook
	if a == nil || b == nil || was.Seen() == nil || a.Reporting == summarize.Estimated || b.Reporting == summarize.Estimated {
		return best, false
	}
	between := func(from, to summarize.Pose) frame {
		f, t := frameOf(from), frameOf(to)
		return frame{f.local(t.at), t.heading / f.heading}
	}
	best.error = math.Inf(1)
	jumped := 0.0
	if was.Totals.Run == now.Totals.Run {
		driven := b.Driven - a.Driven
		turn := odomVeer*driven + odomTurnError*(b.Turned-a.Turned)
		best, jumped = motion{between(a.Reckoned, b.Reckoned), (odomError+turn/2)*driven + b.Doubt - a.Doubt, turn}, b.Jumped-a.Jumped
	}
	if from, to := was.Seen().Pose, now.Pose; from.Frame == summarize.InMap && to.Frame == summarize.InMap {
		onMap := motion{between(from, to), mapError + jumped, mapTurnError}
		if a.Reporting == summarize.InMap && b.Reporting == summarize.InMap && onMap.errorAt(summarize.Vicinity) < best.errorAt(summarize.Vicinity) {
			best = onMap
		}
	}
	// A robot that is surely somewhere else has seen nothing twice, however it got there.
	return best, best.error < worstError || cmplx.Abs(best.step.at)-best.error > 2*summarize.Vicinity
}
