package track

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/scene"
)

const (
	leastProbes = 10   // that a verdict takes
	floorBand   = 0.15 // metres: the floor looks the same from everywhere
)

// backdrop is a rough picture of the surroundings from when a thing went out of sight. Without
// poses, it is what shows that the robot has since turned or backed away.
type backdrop struct {
	probes [scene.ProbeRows][scene.ProbeColumns]float32
}

func (b *backdrop) remember(s *scene.Scene) { b.probes = s.Probes }

// stands reports whether nearly all that returns a reading is as it was.
func (b *backdrop) stands(s *scene.Scene) bool {
	compared, same := 0, 0
	for row := range scene.ProbeRows {
		for column, then := range &b.probes[row] {
			if now := s.Probes[row][column]; then != 0 && now != 0 {
				compared++
				if math.Abs(float64(now-then)) < blurAt(s, float64(then)) {
					same++
				}
			}
		}
	}
	return 10*same > 9*compared
}

// blurAt returns how far two readings of one surface may differ, in metres.
func blurAt(s *scene.Scene, z float64) float64 { return 0.02*z + s.Scatter(z) }

// compare reports whether the backdrop has changed, so that little of it is as it was; and whether
// the robot has left, because much of that is not explained by driving on towards what is held.
// A visitor changes only a part, or stands close.
func (b *backdrop) compare(s *scene.Scene, held []trace) (changed, left bool) {
	const (
		overrun = 0.4 // metres of error in how far the robot can have come
		visitor = 1.5 // metres within which something new may be a visitor
	)
	bottom, top, drive := math.Inf(1), math.Inf(-1), 0.0
	for i := range held {
		drive = max(drive, held[i].X+overrun)
		bottom, top = min(bottom, held[i].Bottom-floorBand), max(top, held[i].Top+floorBand)
	}
	compared, same, unexplained := 0, 0, 0
	for row := range scene.ProbeRows {
		for column := row & 1; column < scene.ProbeColumns; column += 2 {
			then, now := float64(b.probes[row][column]), float64(s.Probes[row][column])
			if then == 0 || now == 0 {
				continue
			}
			// What slid out of view uncovers what was behind it, and is no backdrop either.
			u, v := s.ProbePixel(column, row)
			p := s.Camera.Origin.Plus(s.Camera.Direction(u, v), then)
			if p.Z < floorBand || p.Z > bottom && p.Z < top && p.X < traceReach && math.Abs(p.Y) < 2*s.Width {
				continue
			}
			compared++
			if blur := blurAt(s, then); math.Abs(now-then) < blur {
				same++
			} else if now > then+0.1+1.5*blur || now > visitor && now < then-drive-1.5*blur {
				unexplained++
			}
		}
	}
	changed = compared >= leastProbes && 4*same < compared
	return changed, changed && 3*unexplained > compared
}
