package objects

import (
	"math"
	"math/bits"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

func (s *Segment) isLimb() bool {
	return s.Exists() && s.Shape != Wall && s.Shape.Solid() && s.box.size() < limbWidth+s.scatter
}

// standsTall reports whether a segment is as tall as a person, or may be for all that the view shows.
func (f *Finder) standsTall(s *Segment) bool {
	return s.Exists() && s.Shape == Object && (s.Height > tableHeight || f.isCut(s.top))
}

// joinLimbs gives each tall, compact segment the small ones beside it, as a walker's legs and feet
// are seen apart. It reports whether it joined any.
func (f *Finder) joinLimbs() (joined bool) {
	for label := range f.Segments {
		body := &f.Segments[label]
		if body.box.size() > widestPerson || !f.standsTall(body) {
			continue
		}
		for other := range f.Segments {
			limb := &f.Segments[other]
			if other == label || !limb.isLimb() || body.box.gap(&limb.box) > stride {
				continue
			}
			// A second leg is as tall as the first, and a foot is close by.
			whole, isLeg := body.box, f.isCut(limb.top) && limb.Height < tallestPerson/2 && body.isLimb()
			if whole.join(&limb.box); whole.size() > widestPerson || !isLeg && body.box.gap(&limb.box) > limbWidth/2 {
				continue
			}
			f.relabel(int16(other), func(*sense.Hit) int16 { return int16(label) })
			body.box, limb.hits, joined = whole, 0, true
		}
	}
	return joined
}

func (f *Finder) relabel(old int16, label func(*sense.Hit) int16) {
	for i := range f.seen.Hits {
		if h := &f.seen.Hits[i]; h.Label == old {
			h.Label = label(h)
			f.Segments[h.Label].outlined = false
		}
	}
	f.Segments[old].outlined = false
}

// partPeople cuts each row of people who touch into equal parts, and reports whether there was one.
// Such a row is one person deep, tall all along, no flat face, and open between the legs.
func (f *Finder) partPeople() (parted bool) {
	for label := range len(f.Segments) {
		row := &f.Segments[label]
		width := row.Width()
		count := int(math.Round(width / personWidth))
		if width < widestPerson+row.scatter || row.Height < tableHeight || !f.standsTall(row) {
			continue
		}
		along := row.Left.Sub(row.Right).Scale(float64(count) / (width * width))
		part := func(h *sense.Hit) int { return min(max(int(h.At.Sub(row.Right).Dot(along)), 0), count-1) }
		var fit geom.LineFit
		for i := range f.seen.Hits {
			fit.Add(f.seen.Hits[i].At, float64(geom.Bit(int(f.seen.Hits[i].Label) == label)))
		}
		depth := math.Sqrt(max(fit.Fit().Across, 0))
		flat := depth < (wallThickness+row.scatter)/3
		if flat && 8*row.lofty < row.hits || depth > limbWidth/2 {
			continue
		}
		// A counter is open under its top too, but not right through.
		back := row.middle.Sub(f.seen.Origin).Unit().Scale(limbWidth)
		if low, _ := f.sensor.Heights(row.middle); low < lowHeight && f.lookAlong(row.Right.Add(back), row.Left.Add(back))[sense.Empty] == 0 {
			continue
		}
		var tall, standing uint
		for i := range f.seen.Hits {
			if h := &f.seen.Hits[i]; int(h.Label) == label {
				low, _ := f.sensor.Heights(h.At)
				tall |= uint(geom.Bit(h.Top > tableHeight)) << part(h)
				standing |= uint(geom.Bit(float64(h.Bottom) < max(low, 0)+lowHeight)) << part(h)
			}
		}
		if bits.OnesCount(tall&standing) < count || len(f.Segments)+count > MaxSegments {
			continue
		}
		first := int16(len(f.Segments))
		// Arms hang free, but so does a wall that is seen from the side, where it runs out of view.
		ray := row.middle.Sub(f.seen.Origin)
		mayBeWall := flat && math.Abs(ray.Cross(along)) < 2*math.Abs(ray.Dot(along))
		for range count {
			f.Segments[f.newSegment(Object)].mayBeWall = mayBeWall
		}
		f.relabel(int16(label), func(h *sense.Hit) int16 { return first + int16(part(h)) })
		parted = true
	}
	return parted
}

// classify works out a solid segment's height and shape.
func (f *Finder) classify(s *Segment) {
	if s.Cut = f.isCut(s.top); s.Cut {
		s.Height, s.Cut = f.climb(s)
	}
	if s.Shape == Wall {
		return
	}
	anchor := s.nearest
	if s.inWay != nil {
		anchor = s.inWay
	}
	low, high := f.sensor.Heights(s.nearest.At)
	leavesView := float64(s.nearest.Bottom) > high-lowHeight/2 || float64(s.nearest.Top) < low+lowHeight/2
	s.clipped = s.Height < low+lowHeight/2 && !s.Cut || leavesView && s.nearest.Bottom > headroom
	aside := s.Left.Sub(s.Right).Unit().Scale(touching)
	s.waist = geom.Clamp(float64(s.nearest.Bottom+s.nearest.Top)/2, low+touching/2, high-touching/2)
	s.ends = [2]sense.Sight{f.sensor.Look(s.Right.Sub(aside).Up(s.waist)), f.sensor.Look(s.Left.Add(aside).Up(s.waist))}
	size := max(s.box.size()-s.scatter/2, s.Width())
	s.Upright = size < widestPerson+touching && (s.Cut || s.Height > tableHeight)
	s.PersonSized = s.hasPersonsSize() && !s.isPartial() && f.isFilled(s) && !f.continuesWall(s)
	switch {
	case s.PersonSized:
	case s.Height < lowHeight && !s.Cut:
		s.Shape = Low
	case anchor.Bottom > headroom && f.sensor.Look(anchor.At.Up(float64(anchor.Ground+anchor.Bottom/2))) == sense.Empty:
		s.Shape = Overhang
	}
}

// climb feels for the top of a segment whose hits end at the robot's, and says whether the view ends first.
func (f *Finder) climb(s *Segment) (height float64, cut bool) {
	const highest = 3.0 // metres
	at := s.top.At
	if s.Shape != Wall && s.box.size() < widestPerson {
		at = s.middle // a head is above the middle
	}
	for height = s.Height; height < highest; height += touching {
		if sight := f.sensor.Look(at.Up(height + touching)); sight != sense.Occupied {
			return height, sight == sense.OutOfView || sight == sense.Hidden
		}
	}
	return height, false
}

// hasPersonsSize reports whether s has a child's or an adult's height and girth, as far as the view shows.
func (s *Segment) hasPersonsSize() bool {
	height := s.Height
	if s.Cut {
		height = max(height, adultHeight)
	}
	width := s.Width()
	return s.Upright && !s.mayBeWall && s.Height > tableHeight && s.Height < tallestPerson && width > slimmestPerson*height && width < stoutestPerson*height+s.scatter/4
}

// continuesWall reports whether a segment joins on to a wall, and does not stand out from it: a corner, or a shelf's end.
func (f *Finder) continuesWall(s *Segment) bool {
	for i := range f.Segments {
		wall := &f.Segments[i]
		if wall.Shape != Wall || !wall.Exists() || s.middle.Sub(wall.face.middle).Dot(wall.face.away) < -2*touching {
			continue
		}
		for side, end := range [...]geom.Vec2{s.Right, s.Left} {
			if s.ends[side] == sense.Occupied && wall.nearestTo(end).To(end) < stride {
				return true
			}
		}
	}
	return false
}

// isFilled reports whether a segment fills its outline from the ground up.
func (f *Finder) isFilled(s *Segment) bool {
	low, _ := f.sensor.Heights(s.middle)
	slice := f.robot.Height / 16
	if float64(bits.TrailingZeros16(s.slices))*slice > max(low, 0)+lowHeight && lookLow(f.sensor, s.middle) == sense.Empty {
		return false
	}
	waist := min(s.Height, f.robot.Height) * 0.7
	return f.sensor.Look(s.middle.Up(waist)) != sense.Empty || f.sensor.Look(s.middle.Up(s.Height-touching)) != sense.Empty
}
