// Package objects groups a reading's hits into things, finds the doorways between walls, and
// follows things from one reading to the next, with an id and a speed.
//
// It gives names to what the grid holds, and holds no obstacle itself: no distance depends on it.
package objects

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// Shape is a thing's geometry.
type Shape uint8

// The shapes. Those from Drop onwards are not solid.
const (
	Object Shape = iota
	Wall
	Low
	Overhang
	Drop
	Unknown
)

// Solid reports whether a thing of this shape was seen above the floor.
func (s Shape) Solid() bool { return s < Drop }

// Segment is one thing in one reading. Places are from the robot's front edge.
type Segment struct {
	Shape       Shape
	Nearest     geom.Vec2
	Right, Left geom.Vec2 // its ends, as the sensor sees them
	Height      float64
	InWay       bool
	// Upright says that it is compact and tall, or rises out of view, as whoever walks does.
	Upright     bool
	PersonSized bool
	// Cut says that it rises out of view, so that Height is only the least that it may be.
	Cut bool

	// clipped says that its nearest part is a level surface, which runs out of view. Such a thing
	// seems to come along with the robot.
	clipped bool
	ends    [2]sense.Sight // what is just beside it, on the right and on the left
	waist   float64        // a height at which its nearest part is in view
	source  sense.Sensor
	face    line  // of a wall
	faint   int32 // hits
	box     box   // on the robot's axes
	middle  geom.Vec2
	scatter float64
	blocks  int32
	// These are its hits: the nearest, the nearest in the way, and the highest.
	nearest, inWay, top *sense.Hit
	nearness            float64
	slices              uint16
	lofty               int32 // hits that begin well above the ground
	hits                int32
	mayBeWall           bool // it was parted from a flat row that is seen from the side
	outlined            bool // since its hits last changed
}

// MaxSegments is the most that a reading has. Label 0 is for the hits that are in none.
const MaxSegments = 128

// Finder groups hits. It allocates nothing after [NewFinder].
type Finder struct {
	// Segments are indexed by the hits' labels. Those that have been joined to others are not [Segment.Exists].
	Segments []Segment
	Doorways []Doorway

	robot    *sense.Robot
	sensor   sense.Sensor
	seen     *sense.Observation
	backdrop []*sense.Hit
	pieces   []piece
	parents  [sense.MaxHits]int16
	plain    [sense.MaxHits]bool // the group has a hit that is not faint
}

// NewFinder returns a finder for a robot.
func NewFinder(robot *sense.Robot) *Finder {
	return &Finder{
		robot: robot, Segments: make([]Segment, 0, MaxSegments), Doorways: make([]Doorway, 0, MaxDoorways),
		backdrop: make([]*sense.Hit, 0, geom.Sectors), pieces: make([]piece, 0, geom.Sectors),
	}
}

// Exists reports whether s has hits.
func (s *Segment) Exists() bool { return s.hits > 0 }

// Normal returns that of a wall's face, and zero for other shapes.
func (s *Segment) Normal() geom.Vec2 { return s.face.away }

// nearestTo returns the point of a wall's face that is nearest to a place.
func (s *Segment) nearestTo(p geom.Vec2) geom.Vec2 {
	return s.face.at(geom.Clamp(s.face.place(p), s.face.place(s.Right), s.face.place(s.Left)))
}

// mayWalk reports whether s is upright, and thicker than a post.
func (s *Segment) mayWalk() bool { return s.Upright && s.Width() > touching+s.scatter/4 }

// isPartial reports whether s runs out of view, or behind something else.
func (s *Segment) isPartial() bool {
	return min(s.ends[0], s.ends[1]) == sense.OutOfView || s.ends[0] == sense.Hidden || s.ends[1] == sense.Hidden
}

// Width returns the distance between its ends.
func (s *Segment) Width() float64 { return s.Right.To(s.Left) }

// Find labels the hits of a sensor's latest reading, and describes each segment.
func (f *Finder) Find(sensor sense.Sensor) {
	f.sensor, f.seen = sensor, sensor.Observation()
	f.Segments, f.Doorways = append(f.Segments[:0], Segment{}), f.Doorways[:0]
	for i := range f.seen.Hits {
		f.seen.Hits[i].Label = 0
	}
	f.findWalls()
	f.cluster()
	f.chainEdges()
	f.outline()
	if joined, parted := f.joinLimbs(), f.partPeople(); joined || parted {
		f.outline()
	}
	for i := range f.Segments {
		if s := &f.Segments[i]; s.Exists() && s.Shape.Solid() && s.nearest.Range < f.robot.Range+f.robot.Length {
			f.classify(s)
		}
	}
	for i := range f.seen.Hits {
		f.Segments[f.seen.Hits[i].Label].qualify(&f.seen.Hits[i])
	}
}

// qualify tells a hit what its segment says about it, which decides how the grid remembers it.
func (s *Segment) qualify(h *sense.Hit) {
	// The fringe of a thing that is plain to see is no thin thing.
	h.Faint, h.Whole = h.Faint && 2*s.faint >= s.hits && !s.Upright, s.Upright
	// The top of a far thing must go when a nearer view places the rest better, and that of a walker
	// when the floor shows where they stood, though neither view may show the top. A post with a rope is mostly aloft.
	far := h.Scatter > 2*sense.PreciseScatter || h.Scatter > sense.PreciseScatter && (s.Shape == Wall || 2*s.lofty < s.hits)
	if s.slices&sense.Standing != 0 && (far || s.Upright && s.Cut && 3*s.lofty < 2*s.hits) {
		h.ExtendDown()
	}
}

// newSegment returns the label of a new segment, or zero if there is no room.
func (f *Finder) newSegment(shape Shape) int16 {
	if len(f.Segments) == MaxSegments {
		return 0
	}
	f.Segments = append(f.Segments, Segment{Shape: shape})
	return int16(len(f.Segments) - 1)
}

// cluster gives a segment to each group of touching hits that are on no wall.
func (f *Finder) cluster() {
	const furthestBack = 3 // sectors
	hits := f.seen.Hits
	parents := f.parents[:len(hits)]
	root := func(i int16) int16 {
		for parents[i] != i {
			parents[i] = parents[parents[i]]
			i = parents[i]
		}
		return i
	}
	// Cameras smear an edge into a faint ramp towards what is behind it. So faint hits join a group,
	// but do not make one of two.
	plain := f.plain[:len(hits)]
	for i := range hits {
		h := &hits[i]
		if parents[i], plain[i] = int16(i), !h.Faint; h.Label != 0 {
			continue
		}
		reach := touching + h.Scatter + h.Range*(2*geom.SectorAngle)
		for j := i - 1; j >= 0; j-- {
			other := &hits[j]
			// Once it has joined one, those further back are joined through that.
			if between := geom.Wrap(int(h.Sector-other.Sector)) - 1; between > 0 &&
				(parents[i] != int16(i) || between > furthestBack || float64(between)*geom.SectorAngle*h.Range > touching+h.Radius) {
				break
			}
			if math.Abs(other.Range-h.Range) > reach || other.Label != 0 {
				continue
			}
			a, b := root(int16(i)), root(int16(j))
			if a != b && (!h.Faint && !other.Faint || !plain[a] || !plain[b] || math.Abs(other.Range-h.Range) < touching) && areSideBySide(h, other, f.seen.Origin) {
				parents[max(a, b)], plain[min(a, b)] = min(a, b), plain[a] || plain[b]
			}
		}
	}
	for i := range hits {
		if first := root(int16(i)); hits[i].Label == 0 && int(first) == i {
			hits[i].Label = f.newSegment(Object)
		} else if hits[i].Label == 0 {
			hits[i].Label = hits[first].Label
		}
	}
}

// areSideBySide reports whether two hits touch across the view from a sensor.
func areSideBySide(a, b *sense.Hit, sensor geom.Vec2) bool {
	return math.Abs(a.At.Sub(sensor).Cross(b.At.Sub(sensor))) < (touching+a.Radius+b.Radius)*max(a.Range, b.Range)
}

// chainEdges gives a segment to each run of drops or voids.
func (f *Finder) chainEdges() {
	apart := f.robot.Width // less is no way through
	edges := f.seen.Edges
	for i := range edges {
		e := &edges[i]
		e.Label = 0
		for j := i - 1; j >= 0 && e.Label == 0; j-- {
			if offset := edges[j].At.Sub(e.At); edges[j].Kind == e.Kind && offset.Dot(offset) < apart*apart {
				e.Label = edges[j].Label
			}
		}
		if e.Label == 0 {
			e.Label = f.newSegment(shapeOf(e.Kind))
		}
	}
}

// outline measures the segments whose hits have changed.
func (f *Finder) outline() {
	for i := range f.Segments {
		if s := &f.Segments[i]; !s.outlined {
			*s = Segment{Shape: s.Shape, face: s.face, mayBeWall: s.mayBeWall, source: f.sensor}
		}
	}
	for _, hits := range [...][]sense.Hit{f.seen.Hits, f.seen.Edges} {
		for i := range hits {
			if h := &hits[i]; h.Label > 0 && !f.Segments[h.Label].outlined {
				f.Segments[h.Label].add(h, f.seen.Origin, f.robot)
			}
		}
	}
	for i := range f.Segments {
		if s := &f.Segments[i]; s.Exists() && !s.outlined {
			s.outlined = true
			s.middle, s.scatter, s.Height, s.InWay = s.middle.Scale(1/float64(s.blocks)), s.nearest.Scatter, float64(s.top.Top), s.inWay != nil
			if s.Nearest = s.nearest.At; s.Shape == Wall {
				s.Nearest = s.nearestTo(geom.Vec2{})
				continue
			}
			// The nearest point of a hit that straddles the robot's axis is on it.
			s.Nearest.Y -= geom.Clamp(s.Nearest.Y, -s.nearest.Radius, s.nearest.Radius) * math.Abs(s.Nearest.X) / (s.Nearest.Len() + geom.Tiny)
		}
	}
}

func (s *Segment) add(h *sense.Hit, sensor geom.Vec2, robot *sense.Robot) {
	ray := h.At.Sub(sensor)
	aside := ray.Left().Scale(h.Radius / (h.Range + geom.Tiny))
	right, left := h.At.Sub(aside), h.At.Add(aside)
	// A few stray blocks count at the distance that they may really have.
	nearness := h.At.Len() + 4*h.Scatter/float64(h.Blocks+4)
	if s.hits++; s.hits == 1 {
		s.Right, s.Left, s.box, s.nearest, s.top, s.nearness = right, left, box{h.At, h.At}, h, h, nearness
	}
	if s.Right.Sub(sensor).Cross(right.Sub(sensor)) < 0 {
		s.Right = right
	}
	if s.Left.Sub(sensor).Cross(left.Sub(sensor)) > 0 {
		s.Left = left
	}
	s.box.add(h.At)
	weight := max(h.Blocks, 1)
	s.middle, s.blocks, s.slices = s.middle.Add(h.At.Scale(float64(weight))), s.blocks+weight, s.slices|h.Slices
	if nearness < s.nearness {
		s.nearest, s.nearness = h, nearness
	}
	if h.Top > s.top.Top {
		s.top = h
	}
	s.faint, s.lofty = s.faint+int32(geom.Bit(h.Faint)), s.lofty+int32(geom.Bit(h.Bottom > lowHeight))
	if math.Abs(h.At.Y)-h.Radius/2 < robot.Width/2 && h.At.X > -robot.Length/2 && (s.inWay == nil || h.At.X < s.inWay.At.X) {
		s.inWay = h
	}
}

// box bounds some places.
type box struct{ low, high geom.Vec2 }

func (b *box) add(p geom.Vec2) {
	b.low = geom.Vec2{X: min(b.low.X, p.X), Y: min(b.low.Y, p.Y)}
	b.high = geom.Vec2{X: max(b.high.X, p.X), Y: max(b.high.Y, p.Y)}
}

func (b *box) join(other *box) {
	b.add(other.low)
	b.add(other.high)
}

// size returns the longer side.
func (b *box) size() float64 { return max(b.high.X-b.low.X, b.high.Y-b.low.Y) }

// gap returns the wider of the gaps along the two axes, or zero for boxes that overlap.
func (b *box) gap(other *box) float64 {
	return max(max(max(b.low.X-other.high.X, other.low.X-b.high.X), max(b.low.Y-other.high.Y, other.low.Y-b.high.Y)), 0)
}
