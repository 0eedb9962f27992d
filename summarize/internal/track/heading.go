package track

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/scene"
)

// heading follows the robot's turns when no poses tell of them. Whenever the surroundings no longer
// fit its last picture of them, it looks for the turn or the straight move that makes them fit again.
type heading struct {
	angle float64 // radians, from no direction in particular
	backdrop
}

// follow takes in a frame.
func (h *heading) follow(s *scene.Scene) {
	const (
		fits, lost = 0.55, 0.85 // misfits
		step       = 4 * math.Pi / 180
		steps      = 7
	)
	var room [scene.ProbeRows * scene.ProbeColumns / 2]scene.Point
	marks, unmoved := h.landmarks(s, room[:0])
	if unmoved < fits {
		return
	}
	least, turn := min(fits+0.05, 0.8*unmoved), math.NaN()
	for _, x := range [...]float64{-0.2, 0.15, 0.3, 0.6} {
		if m := misfit(s, marks, shift{origin: scene.Point{X: x}, cos: 1}); m < least {
			least, turn = m, 0
		}
	}
	for n := -steps; n <= steps && len(marks) > 0; n++ {
		// The robot turns about its middle.
		sin, cos := math.Sincos(float64(n) * step)
		front := scene.Point{X: (cos - 1) * s.Width / 2, Y: sin * s.Width / 2}
		if m := misfit(s, marks, shift{origin: front, sin: sin, cos: cos}); m < least {
			least, turn = m, float64(n)*step
		}
	}
	if !math.IsNaN(turn) {
		h.angle += turn
	} else if unmoved < lost {
		return
	}
	h.remember(s)
}

// landmarks appends a sample of the picture's points above the floor, and returns their misfit if
// the robot has not moved. It gives none unless they spread over more of the view than a visitor does.
func (h *heading) landmarks(s *scene.Scene, marks []scene.Point) (_ []scene.Point, unmoved float64) {
	const nearest = 0.8 // metres
	first, last := scene.ProbeColumns, 0
	for row := range scene.ProbeRows {
		for column := row & 1; column < scene.ProbeColumns; column += 2 {
			then, now := float64(h.probes[row][column]), float64(s.Probes[row][column])
			if then < nearest || now == 0 {
				continue
			}
			if p := s.Camera.Origin.Plus(s.Camera.Direction(s.ProbePixel(column, row)), then); p.Z > floorBand {
				marks, first, last = append(marks, p), min(first, column), max(last, column)
				unmoved += min(math.Abs(now-then)/blurAt(s, then), 1)
			}
		}
	}
	if len(marks) < leastProbes || 5*(last-first) < 2*scene.ProbeColumns {
		return nil, 1
	}
	return marks, unmoved / float64(len(marks))
}

// misfit returns how badly the frame agrees with the landmarks after a shift, from 0 to 1.
func misfit(s *scene.Scene, marks []scene.Point, by shift) float64 {
	sum, compared := 0.0, 0
	for _, mark := range marks {
		if u, v, z, inView := s.Camera.Project(by.apply(mark)); inView {
			if reading := s.Camera.Depth(u, v); reading > 0 {
				sum, compared = sum+min(math.Abs(reading-z)/blurAt(s, z), 1), compared+1
			}
		}
	}
	if 2*compared < max(len(marks), leastProbes) {
		return 1
	}
	return sum / float64(compared)
}

// hasTurnedFrom reports whether the robot has turned far enough to have left a trace aside, however
// near it had come. One that slid out at the side needs less.
func (h *heading) hasTurnedFrom(trace *trace) bool {
	const away, further = 1.0, 0.2 // radians
	turn, p := h.angle-trace.heading, trace.Middle()
	return math.Abs(turn) > away || math.Abs(turn) > further && turn*p.Y < 0 && 2*math.Abs(p.Y) > p.X
}
