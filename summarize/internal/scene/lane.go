package scene

import (
	"cmp"
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/camera"
)

// maxStations is room for the stations of a lane at the greatest range.
const maxStations = 104

// lane is a walk along a straight line on the floor, which is looked at from station to station.
type lane struct {
	start, heading Point

	entered float64 // where it came into view; zero until it has
	seen    float64 // how far along it floor has been seen
	sagging int     // stations at which it read too deep, though not as a drop
	sagsAt  float64 // the first of them
	until   Limit   // AtRange unless something has ended it
	marks   [maxStations]mark
}

// mark is what was found at one station.
type mark struct {
	ground ground
	height float32 // of the reading
	seen   float32 // as lane.seen
}

func (l *lane) at(distance float64) Point { return l.start.Plus(l.heading, distance) }

func (l *lane) reset(start, heading Point) {
	l.start, l.heading, l.entered, l.seen, l.until = start, heading, 0, 0, AtRange
	l.sagging, l.sagsAt = 0, 0
}

// skim marks stations from the given one onwards while each is plainly floor or out of view, which
// nearly all are, and returns the first that is not.
func (s *Scene) skim(l *lane, stations []float64, from int) int {
	cam, f := &s.Camera, s.Camera.Frame
	offset := l.start.Plus(cam.Origin, -1)
	start, step := cam.Optical(offset), cam.Optical(l.heading)
	behind, height, seen := offset.Dot(l.heading), cam.Origin.Z, l.seen
	// Along a ray, height falls in proportion to depth, so a reading's ratio to the floor's says all.
	highest, lowest := 1-s.tolerance.base/height, lesser(1+sunkenBase/height, flatLook)
	perRatio := s.tolerance.slope / height
	columns, rows := uint(max(f.Width-2*camera.Rim, 0)), uint(max(f.Height-2*camera.Rim, 0))
	for i := from; i < len(stations); i++ {
		distance := stations[i]
		z := start.Z + distance*step.Z
		perZ := 1 / z
		x, y := (start.X+distance*step.X)*perZ, (start.Y+distance*step.Y)*perZ
		pixelU, pixelV := x*cam.Fx+cam.Cx, y*cam.Fy+cam.Cy
		if cam.Distorts() {
			pixelU, pixelV = cam.Pixel(x, y)
		}
		u, v := int(pixelU+0.5), int(pixelV+0.5)
		if z <= 0 || uint(u-camera.Rim) >= columns || uint(v-camera.Rim) >= rows || cam.Masked(u, v) {
			l.marks[i] = mark{}
			continue
		}
		raw := f.Pix[v*f.Stride+u]
		ratio := float64(raw) * f.Unit * perZ
		if ratio > lowest || ratio < highest-perRatio*z || ratio < 1/flatLook || raw == math.MaxUint16 {
			l.seen = seen
			return i
		}
		if l.entered == 0 {
			l.entered = distance
		}
		// A low camera's pixel covers a long stretch of floor, so the reading's own place counts.
		seen = max(seen, min(ratio*(behind+distance)-behind, distance))
		l.marks[i] = mark{level, float32(height * (1 - ratio)), float32(seen)}
	}
	l.seen = seen
	return len(stations)
}

// inspect marks a station that is not plainly floor, and ends the lane if the robot cannot pass it.
func (s *Scene) inspect(l *lane, stations []float64, i int) footing {
	distance := stations[i]
	p := l.at(distance)
	f := s.groundAt(p)
	switch {
	case f.ground == void && l.seen == 0 && f.depth < s.minRange:
		f.ground = unseen
	case f.ground == void && s.isDark(p, l.heading):
		l.until = AtVoid
	case f.ground == sunken:
		before := 0.0
		if i >= 2 && l.marks[i-2].ground == level {
			before = float64(l.marks[i-2].height)
		}
		var tolerable bool
		if l.until, tolerable = s.sinking(p, l.heading, f.at.Z, before); tolerable {
			f.ground, l.sagging, l.sagsAt = level, l.sagging+1, cmp.Or(l.sagsAt, distance)
		}
	}
	if f.ground != unseen && l.entered == 0 {
		l.entered = distance
	}
	if f.ground == level {
		l.seen = clamp(f.at.Plus(l.start, -1).Dot(l.heading), l.seen, distance)
	}
	l.marks[i] = mark{f.ground, float32(f.at.Z), float32(l.seen)}
	return f
}

// spaced returns stations up to a range, each step being a base plus a share of the distance.
func spaced(reach, base, share float64) (stations []float64) {
	for distance := base; distance < reach; distance += base + share*distance {
		stations = append(stations, distance)
	}
	return append(stations, reach)
}
