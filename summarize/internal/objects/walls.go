package objects

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// MaxDoorways is the most that one reading has.
const MaxDoorways = 4

// Doorway is an opening in a wall, by its two sides.
type Doorway struct{ Right, Left geom.Vec2 }

// piece is a straight run of the backdrop, by its first and last index.
type piece struct{ first, last int }

// line is a wall's face. Places along it grow towards the sensor's left.
type line struct {
	middle, along, away geom.Vec2
	distance            float64 // from the sensor
}

func (l *line) place(p geom.Vec2) float64 { return p.Sub(l.middle).Dot(l.along) }

func (l *line) at(place float64) geom.Vec2 { return l.middle.Add(l.along.Scale(place)) }

// behind returns how far a hit lies beyond the line, and how far it could and still be on it, both times its range.
// Scatter is along the view, so little of it counts for a line that is seen from the side.
func (l *line) behind(h *sense.Hit) (offset, allowed float64) {
	return h.At.Sub(l.middle).Dot(l.away) * h.Range, wallThickness*h.Range + h.Scatter*l.distance
}

func (f *Finder) lineAlong(middle, direction geom.Vec2) line {
	l := line{middle, direction, direction.Left().Scale(-1), middle.Sub(f.seen.Origin).Cross(direction)}
	if l.distance < 0 {
		l.along, l.away, l.distance = l.along.Scale(-1), l.away.Scale(-1), -l.distance
	}
	return l
}

// findWalls labels the hits that are on walls. Nothing is seen behind a wall, so walls are the
// straight pieces of the backdrop: each sector's furthest upright hit.
func (f *Finder) findWalls() {
	f.backdrop, f.pieces = f.backdrop[:0], f.pieces[:0]
	for i := range f.seen.Hits {
		h := &f.seen.Hits[i]
		if h.Top-h.Bottom < leastFace && !f.fillsView(h) {
			continue
		}
		if n := len(f.backdrop); n > 0 && f.backdrop[n-1].Sector == h.Sector {
			f.backdrop = f.backdrop[:n-1]
		}
		f.backdrop = append(f.backdrop, h)
	}
	f.split(0, len(f.backdrop)-1)
	for len(f.pieces) > 0 {
		longest := 0
		for i, p := range f.pieces {
			if p.last-p.first > f.pieces[longest].last-f.pieces[longest].first {
				longest = i
			}
		}
		p := f.pieces[longest]
		f.pieces[longest] = f.pieces[len(f.pieces)-1]
		f.pieces = f.pieces[:len(f.pieces)-1]
		if f.backdrop[(p.first+p.last)/2].Label == 0 {
			f.growWall(p)
		}
	}
}

// fillsView reports whether a hit spans most of the heights that its sensor sees there.
func (f *Finder) fillsView(h *sense.Hit) bool {
	low, high := f.sensor.Heights(h.At)
	return float64(h.Top-h.Bottom) > (high-low)/2
}

// split cuts a run of the backdrop at the hit furthest from the line between its ends, until all are straight.
func (f *Finder) split(first, last int) {
	const leastHits = 4
	if last-first+1 < leastHits {
		return
	}
	from, to := f.backdrop[first].At, f.backdrop[last].At
	chord := f.lineAlong(from, to.Sub(from).Unit())
	corner, furthest := 0, 1.0
	for i := first + 1; i < last; i++ {
		if off, allowed := chord.behind(f.backdrop[i]); math.Abs(off) > furthest*allowed {
			corner, furthest = i, math.Abs(off)/allowed
		}
	}
	if corner == 0 {
		f.pieces = append(f.pieces, piece{first, last})
		return
	}
	f.split(first, corner)
	f.split(corner, last)
}

// growWall follows the line of a piece both ways, past whatever hides it. Each stretch of it up to an
// opening may be a wall, and each opening between two of those is a doorway.
func (f *Finder) growWall(p piece) {
	var fit geom.LineFit
	for _, h := range f.backdrop[p.first+1 : p.last] { // its ends may be round a corner
		fit.Add(h.At, 1/h.Scatter)
	}
	best := fit.Fit()
	l := f.lineAlong(best.Middle, best.Direction)
	if l.distance < f.robot.Width/4 {
		return // the edge of something, smeared along the view
	}
	var stretches [2*MaxDoorways + 1]stretch
	count, current := 0, stretch{}
	closeStretch := func() {
		if current.to-current.from > leastFace && count < len(stretches) {
			stretches[count] = current
			count++
		}
		current = stretch{}
	}
	for i := range f.seen.Hits {
		h := &f.seen.Hits[i]
		off, allowed := l.behind(h)
		if current.hits > 0 && off > 1.5*allowed {
			closeStretch()
		}
		if math.Abs(off) > allowed || h.Label != 0 {
			continue
		}
		place := l.place(h.At)
		// What lies behind the face is the inside of a jamb, and does not reach along it.
		slant := min(h.Range/l.distance, 2)
		reach := max(h.Radius*slant-max(h.At.Sub(l.middle).Dot(l.away)-h.Scatter/4, 0)*2*slant, 0)
		if current.hits > 0 && h.Sector != f.seen.Hits[current.last].Sector && f.isOpen(&l, current.to, place-reach) {
			closeStretch()
		}
		current.add(i, h, place, reach)
	}
	closeStretch()
	f.takeStretches(&l, stretches[:count])
}

// stretch is the hits along a line between two openings.
type stretch struct {
	first, last int     // indices of hits
	from, to    float64 // places along the line
	hits        int
	top         *sense.Hit
}

func (s *stretch) add(index int, h *sense.Hit, place, reach float64) {
	if s.hits++; s.hits == 1 {
		s.first, s.from, s.to, s.top = index, place, place, h
	}
	s.last, s.from, s.to = index, min(s.from, place-reach), max(s.to, place+reach)
	if h.Top > s.top.Top {
		s.top = h
	}
}

// isOpen reports whether the sensor sees past a line somewhere between two places on it.
func (f *Finder) isOpen(l *line, from, to float64) bool {
	if to-from < touching {
		return false
	}
	for _, place := range sense.Thirds(from, to) {
		if sight := lookLow(f.sensor, l.at(place)); sight == sense.Empty || sight == sense.NoReturn && to-from > widestDoor {
			return true
		} else if sight == sense.OutOfView {
			return to-from > f.robot.Width
		}
	}
	return false
}

// lookLow looks at a place at the height of a knee, or as near to that as the sensor can.
func lookLow(sensor sense.Sensor, p geom.Vec2) sense.Sight {
	low, high := sensor.Heights(p)
	margin := (high - low) / 20
	return sensor.Look(p.Up(geom.Clamp(lowHeight, low+margin, high-margin)))
}

// takeStretches makes walls and doorways of the stretches of one line, if together they are long,
// tall and closed enough.
func (f *Finder) takeStretches(l *line, stretches []stretch) {
	var before *stretch
	for i := range stretches {
		s := &stretches[i]
		// A few hits along the view may be a smeared edge.
		sectors := geom.Wrap(int(f.seen.Hits[s.last].Sector - f.seen.Hits[s.first].Sector))
		long := s.to-s.from > wallLength && sectors >= wallSectors || f.spansView(l, s)
		if !long && len(stretches) == 1 || !f.isTall(s.top) || !f.isClosed(l, s) {
			before = nil
			continue
		}
		if before != nil {
			if width := s.from - before.to; width > narrowestDoor && width < widestDoor && (long || f.seen.Hits[before.first].Label != 0) {
				if len(f.Doorways) < MaxDoorways {
					f.Doorways = append(f.Doorways, Doorway{l.at(before.to), l.at(s.from)})
				}
				f.labelWall(l, before)
				long = true
			}
		}
		if before = s; long {
			f.labelWall(l, s)
		}
	}
}

func (f *Finder) labelWall(l *line, s *stretch) {
	if f.seen.Hits[s.first].Label != 0 {
		return
	}
	var fit geom.LineFit
	label := f.newSegment(Wall)
	for i := s.first; i <= s.last; i++ {
		h := &f.seen.Hits[i]
		// Noise makes strays, and they are small.
		if off, allowed := l.behind(h); h.Label == 0 && off > allowed*(-1-strayBlocks/float64(h.Blocks+strayBlocks)) {
			h.Label = label
			fit.Add(h.At, float64(h.Blocks))
		}
	}
	best := fit.Fit()
	f.Segments[label].face = f.lineAlong(best.Middle, best.Direction)
}

// isTall reports whether a hit is as high as a wall, or rises out of view.
func (f *Finder) isTall(h *sense.Hit) bool { return h.Top > tableHeight || f.isCut(h) }

// isCut reports whether a hit reaches the top of the view, or of the robot.
func (f *Finder) isCut(h *sense.Hit) bool {
	_, high := f.sensor.Heights(h.At)
	return float64(h.Ground+h.Top) > min(high, f.robot.Height)-wallThickness-h.Range*geom.SectorAngle
}

// spansView reports whether a stretch runs out of view at both ends.
func (f *Finder) spansView(l *line, s *stretch) bool {
	beyond := touching + (s.to-s.from)/4
	return lookLow(f.sensor, l.at(s.from-beyond)) == sense.OutOfView &&
		lookLow(f.sensor, l.at(s.to+beyond)) == sense.OutOfView
}

// isClosed reports whether little is seen through the foot of a stretch. Much is between people's legs.
// One that is too short to be a wall by itself must be seen to be there.
func (f *Finder) isClosed(l *line, s *stretch) bool {
	const leaks = 2
	count := f.lookAlong(l.at(s.from), l.at(s.to))
	return count[sense.Empty] <= leaks && (s.to-s.from > wallLength || count[sense.Occupied] >= looks-2*leaks)
}

const looks = 11

// lookAlong counts what [lookLow] finds at so many places between two others.
func (f *Finder) lookAlong(from, to geom.Vec2) (count [sense.Empty + 1]int) {
	step := to.Sub(from).Scale(1.0 / (looks + 1))
	for range looks {
		from = from.Add(step)
		count[lookLow(f.sensor, from)]++
	}
	return count
}
