// Package sense turns a sensor's reading into an [Observation]: what stands around the robot, and
// where the floor is seen. Nothing else reads pixels or beams, or knows a sensor's faults.
//
// Places are in metres from the middle of the robot's front edge.
package sense

import (
	"math/bits"

	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// Robot is what a sensor must know of the robot that it serves.
type Robot struct {
	geom.Footprint
	Height float64 // metres; what is higher does not block it
	Range  float64 // metres
	Grade  float64 // the steepest slope that it can drive on, as rise over run
	Step   float64 // the highest step that it can drive over, in metres
}

// Limit is what ends a free way.
type Limit uint8

// The limits. Solid, Drop and Void are also the kinds of thing that a sensor finds, and Unseen is
// the kind of one that is only presumed.
const (
	Range Limit = iota
	Solid
	Drop
	Void   // something that returns nothing
	Unseen // the view
)

// Column is what stands at one place. Heights are in metres.
type Column struct {
	Kind Limit
	// Faint marks a thing at the limit of what the sensor makes out, so that one miss says little.
	Faint bool
	// Whole marks a part of something compact and upright, which never juts out.
	Whole bool
	// Sheer marks a face that was seen to be no nearer above than below, as a door is.
	Sheer bool
	// Steep marks the foot of a slope that the robot cannot drive on: Solid uphill, and a Drop downhill.
	Steep bool
	// Slices has a bit for each sixteenth of the robot's height that is occupied, from the ground up.
	Slices      uint16
	Ground      float32 // above the floor that the robot stood on
	Bottom, Top float32 // above the ground
	// Ahead is how far before the sensor it was seen. From no nearer, it is no less in view.
	Ahead float32
}

const sliceCount = 16

// Standing is the lowest slices. What has none of them hangs free, or its foot is hidden.
const Standing = 0b1111

// Between returns a column of a kind that stands between two heights, for a robot of some height.
func Between(kind Limit, bottom, top, robotHeight float64) Column {
	return Column{Kind: kind, Slices: slicesBetween(bottom, top, sliceCount/robotHeight), Bottom: float32(bottom), Top: float32(top)}
}

// slicesBetween returns those that reach between two heights, given how many there are to a metre.
func slicesBetween(bottom, top, perMetre float64) uint16 {
	return uint16(2*sliceAt(top*perMetre) - sliceAt(bottom*perMetre))
}

// sliceAt returns the bit of the slice that is nearest to a height in slices.
func sliceAt(height float64) uint64 {
	slice := int(height)
	if uint(slice) >= sliceCount {
		slice = ^slice >> 63 & (sliceCount - 1)
	}
	return 1 << (slice & 63)
}

// Merge adds to c what another column holds.
func (c *Column) Merge(other *Column) {
	c.Slices, c.Ahead = c.Slices|other.Slices, max(c.Ahead, other.Ahead)
	c.Bottom, c.Top, c.Faint = min(c.Bottom, other.Bottom), max(c.Top, other.Top), c.Faint && other.Faint
}

// ExtendDown fills c from its top to the ground.
func (c *Column) ExtendDown() {
	c.Slices, c.Bottom = uint16(1<<bits.Len16(c.Slices)-1), min(c.Bottom, 0)
}

// lowestRun returns the lowest unbroken run of some slices.
func lowestRun(set uint16) uint16 { return set &^ (set + set&-set) }

// span returns the heights between which a run of c's slices stands.
func (c *Column) span(run uint16, slice float64) (bottom, top float64) {
	bottom, top = float64(c.Bottom), float64(c.Top)
	if run&1 == 0 {
		bottom = max(bottom, slice*float64(bits.TrailingZeros16(run)))
	}
	return bottom, min(top, slice*float64(bits.Len16(run)))
}

// Hit is a patch of something that the robot cannot drive through or over, up to one sector wide.
type Hit struct {
	At geom.Vec2
	Column
	Range, Depth float64 // from the sensor: over the floor, and along its axis
	Radius       float64 // half its width across the view
	Scatter      float64 // how far readings of it spread along the view
	Blocks       int32   // of 2x2 pixels that show it
	Sector       int16   // about the sensor
	// Label is for whoever groups hits into things.
	Label int16
}

// Deviation returns that of the hit's range, in metres.
func (h *Hit) Deviation() float64 { return h.Scatter / (2 * floor.Deviations) }

// Span is the stretch of one sector that is seen to be free, in metres from the sensor.
type Span struct {
	From, To float32 // To is zero where nothing is seen
	// Checked is how far the floor is seen without a break, and from so near that a pit would show.
	Checked float32
	Ground  float32 // its height at To
	InView  bool
}

// Way is one sensor's own measurement of the way straight ahead.
type Way struct {
	// Free is the distance to the first thing that the sensor finds in it, or else the range.
	Free  float64
	Until Limit
	Side  float64 // how far to the left of the robot's middle that thing is
	// Unplaced says that the thing begins before the view does, so that Free is only an upper bound.
	Unplaced bool
	// Sight is how far the sensor can vouch that it has missed nothing.
	Sight float64
	// Blind is where the view of the floor begins, and zero with no floor in view.
	Blind float64
	Grade float64 // of the steepest stretch of floor, positive uphill
}

// Advance allows for the metres that the robot has come since w was measured.
func (w *Way) Advance(metres float64) {
	if w.Until != Range && metres > 0 {
		w.Free, w.Sight = max(w.Free-metres, 0), max(w.Sight-metres, 0)
	}
}

// Observation is what one reading shows. It is overwritten by the sensor's next.
type Observation struct {
	Origin, Heading geom.Vec2 // the sensor's place, and the way that it faces
	// Hits are the solid ones, from right to left, and in each sector from near to far.
	Hits []Hit
	// Edges are where the floor drops or returns nothing.
	Edges []Hit
	Free  [geom.Sectors]Span
	Way   Way
}

// Thirds returns the middles of the thirds of an interval, the middle one first: where to look for something in it.
func Thirds(from, to float64) [3]float64 {
	middle, third := (from+to)/2, (to-from)/3
	return [...]float64{middle, middle - third, middle + third}
}

// Sight is what a reading says about a place.
type Sight uint8

// The sights.
const (
	OutOfView Sight = iota
	NoReturn
	Hidden   // behind something nearer
	Occupied // a surface is there
	Empty    // the ray passes through it
)

// Sensor is a camera or a lidar, with its latest reading.
type Sensor interface {
	// Observation returns what the reading shows.
	Observation() *Observation
	// Look says what is at a place.
	Look(p geom.Vec3) Sight
	// Heights returns between which heights above a place the sensor looks. Where it does not, low > high.
	Heights(p geom.Vec2) (low, high float64)
	// Measure returns the place of a hit on an upright surface as exactly as the reading allows, with
	// its deviation along the view in metres.
	Measure(h *Hit) (at geom.Vec2, deviation float64)
	// Revisit compares a remembered column, which may be some metres nearer than p, with the reading. It
	// returns the slices that the reading sees through, and those that it shows again, for which its own hits now stand.
	Revisit(p geom.Vec2, c *Column, nearer float64) (empty, shown uint16)
}
