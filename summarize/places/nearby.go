package places

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
)

const (
	nearbySide = 128 // cells
	// presentFor is the seconds for which floor that was seen counts as free, as it does in the summary.
	presentFor = 10.0
	unseen     = 0 // as a floor's age
)

// Nearby is the rolling grid at one moment, in the cells of the map, and small enough to send. It is
// what the answers take as the present.
type Nearby struct {
	// Age is the time since its reading. It is the reader's to set.
	Age time.Duration

	head    nearbyHead
	things  []nearbyThing
	persons []Person
}

type nearbyHead struct {
	Time  int64 // Unix seconds
	Robot geom.Pose
	// Sheet is the number of the sheet whose cells these are, or zero if none can be relied on.
	Sheet           uint32
	Frame           uint8 // in [frames]
	Things, Persons uint16
	// Floor holds the age of each cell's floor in seconds, rounded up, plus one. Old floor is [unseen].
	Floor [nearbySide * nearbySide]uint8
}

func frames() []summarize.PoseFrame {
	return []summarize.PoseFrame{summarize.InMap, summarize.InOdom, summarize.Estimated}
}

// nearbyThing is one of the marks of a cell.
type nearbyThing struct {
	X, Y     int16  // centimetres from the robot's base, on the map's axes
	Age      uint32 // seconds
	Kind     Kind
	Top      uint8
	IsPerson bool
}

// People returns them, nearest first.
func (n *Nearby) People() []Person { return n.persons }

// Frame names the coordinates of the robot's pose.
func (n *Nearby) Frame() summarize.PoseFrame { return frames()[n.head.Frame] }

func (n *Nearby) corner() point { return cellAt(n.head.Robot.At).add(-nearbySide/2, -nearbySide/2) }

// floor returns where a cell's floor is held, or nil.
func (n *Nearby) floor(p point) *uint8 {
	corner := n.corner()
	if x, y := uint32(p.x-corner.x), uint32(p.y-corner.y); x < nearbySide && y < nearbySide {
		return &n.head.Floor[y*nearbySide+x]
	}
	return nil
}

// floorAge returns the seconds from when a cell's floor was seen to the reading, which may be infinite.
func (n *Nearby) floorAge(p point) float64 {
	if age := n.floor(p); age != nil && *age != unseen {
		return float64(*age - 1)
	}
	return math.Inf(1)
}

// Nearby returns the surroundings that a local map shows.
func (m *Map) Nearby(local *summarize.LocalMap) *Nearby {
	n, toSheet := new(Nearby), local.Outward
	m.mu.Lock()
	// The local map may be newer than the last that was taken.
	if v := &m.visit; v.isLocated() && v.isSure() && v.isLike(infoOf(local)) && !v.hasLeapt(local) {
		n.head.Sheet, toSheet = v.Number, v.toSheet
	}
	n.head.Time, n.head.Robot, n.head.Frame = local.Time.Unix(), toSheet.Then(local.Base), uint8(slices.Index(frames(), local.Frame))
	if n.head.Sheet != 0 && m.visit.Lasts() {
		n.takeDrops(m.visit.sheet)
	}
	site := m.site
	m.mu.Unlock()
	n.takeFloor(local, toSheet, site)
	var taken [nearbySide * nearbySide]uint16 // each cell's thing, plus one
	for layer := range local.Grid.Layers() {
		marks := local.Grid.Marks(layer)
		for i := range marks {
			n.takeMark(local, &marks[i], toSheet.Apply(marks[i].At), &taken)
		}
	}
	n.persons = peopleIn(local)
	return n
}

func (n *Nearby) takeFloor(local *summarize.LocalMap, toSheet geom.Pose, site Site) {
	corner := n.corner()
	for i := range n.head.Floor {
		floor := local.Grid.Floor(toSheet.Local(corner.add(int32(i%nearbySide), int32(i/nearbySide)).middle()))
		if floor.Age >= math.MaxUint8-1 {
			continue
		}
		if floor.Sensor != grid.Underfoot && !local.Sights[floor.Sensor].Current {
			floor.Age = max(floor.Age, presentFor)
		}
		n.head.Floor[i] = uint8(math.Ceil(floor.Age-freshFloor) + 1)
	}
	// As in the summary, the stretch under a camera's view counts as free while the rays across it return.
	paint := func(from geom.Pose, metres float64) {
		for along := 0.0; along < metres; along += CellSize / 2 {
			if age := n.floor(cellAt(from.Apply(geom.Vec2{X: along}))); age != nil {
				*age = 1
			}
		}
	}
	for i := range local.Sights {
		sight := &local.Sights[i]
		for sector, span := range &sight.Free {
			if sight.Current && span.To > span.From {
				paint(toSheet.Then(sight.Edge).Then(geom.Pose{At: sight.Origin, Heading: geom.Headings()[sector]}), float64(span.From))
			}
		}
	}
	paint(n.head.Robot, site.Front+local.Ahead.Free)
}

// takeDrops adds those that a sheet remembers. A drop stays where it is, and shows only from close by.
func (n *Nearby) takeDrops(s *sheet) {
	first, last := n.corner().tile(), n.corner().add(nearbySide-1, nearbySide-1).tile()
	for y := first.y; y <= last.y; y++ {
		for x := first.x; x <= last.x; x++ {
			for _, o := range s.obstacles(point{x, y}) {
				if o.kind == Drop && n.floor(cellAt(o.at())) != nil {
					n.things = append(n.things, n.thingAt(o.at(), Drop, float64(n.head.Time-int64(o.seen))))
				}
			}
		}
	}
}

// thingAt returns a thing that was seen some seconds ago.
func (n *Nearby) thingAt(at geom.Vec2, kind Kind, age float64) nearbyThing {
	off := at.Sub(n.head.Robot.At).Scale(100)
	return nearbyThing{X: int16(math.Round(off.X)), Y: int16(math.Round(off.Y)), Age: uint32(max(age, 0)), Kind: kind}
}

// takeMark keeps the mark of each cell that is nearest to the robot.
func (n *Nearby) takeMark(local *summarize.LocalMap, m *grid.Mark, at geom.Vec2, taken *[nearbySide * nearbySide]uint16) {
	p, corner := cellAt(at), n.corner()
	if n.floor(p) == nil {
		return
	}
	thing := n.thingAt(at, kindOf(m), local.Seconds-m.Seen)
	thing.Top, thing.IsPerson = inUnits(float64(m.Top), topUnit), thingOf(local, m).Obstacle.PersonSized
	if thing.Kind == Unknown {
		thing.Kind = Void
	}
	if slot := &taken[(p.y-corner.y)*nearbySide+p.x-corner.x]; *slot == 0 {
		n.things = append(n.things, thing)
		*slot = uint16(len(n.things))
	} else if old := &n.things[*slot-1]; thing.offset().Len() < old.offset().Len() {
		*old = thing
	}
}

func (t *nearbyThing) offset() geom.Vec2 {
	return geom.Vec2{X: float64(t.X), Y: float64(t.Y)}.Scale(0.01)
}

// Encode returns the surroundings as a record, without their age.
func (n *Nearby) Encode() []byte {
	head := n.head
	head.Things, head.Persons = uint16(len(n.things)), uint16(len(n.persons))
	var content []byte
	for _, part := range [...]any{&head, n.things, n.persons} {
		content, _ = binary.Append(content, binary.LittleEndian, part) // each is of a fixed size
	}
	return pack(content)
}

// DecodeNearby is the inverse of [Nearby.Encode].
func DecodeNearby(record []byte) (*Nearby, error) {
	const longest, furthest = 1 << 20, 1e8 // bytes, metres
	content, err := unpack(record, longest)
	if err != nil {
		return nil, err
	}
	n := new(Nearby)
	used, err := binary.Decode(content, binary.LittleEndian, &n.head)
	if robot := n.head.Robot; err != nil || int(n.head.Frame) >= len(frames()) || !(robot.At.Len() < furthest && math.Abs(robot.Heading.Len()-1) < 0.01) {
		return nil, ErrDamaged
	}
	n.things, n.persons = make([]nearbyThing, n.head.Things), make([]Person, n.head.Persons)
	more, err := binary.Decode(content[used:], binary.LittleEndian, n.things)
	if err == nil {
		_, err = binary.Decode(content[used+more:], binary.LittleEndian, n.persons)
	}
	if err != nil || slices.ContainsFunc(n.things, func(t nearbyThing) bool { return t.Kind < Solid || t.Kind > Void }) {
		return nil, ErrDamaged
	}
	return n, nil
}

// Reach is how far the robot could go along a bearing once it had turned to it, in metres from its front.
type Reach struct {
	Free  float64         `json:"free"`
	Until summarize.Limit `json:"until"`
	// Age is the seconds since the oldest part of that way, or what ends it, was seen.
	Age float64 `json:"age"`
}

// Along returns the reach along a bearing in degrees: by the floor that counts as free now, by all
// that the grid remembers, and by its marks alone.
func (n *Nearby) Along(bearing float64, site Site) (present, remembered, marked Reach) {
	heading := n.head.Robot.Turn(geom.Heading(bearing * geom.Degree))
	end, endAge := Reach{Free: min(site.Range, grid.Reach-site.Front-CellSize), Until: summarize.UntilRange}, 0.0
	for _, t := range n.things {
		along, aside := heading.Dot(t.offset()), heading.Cross(t.offset())
		if free := max(along-site.Front, 0); along > 0 && math.Abs(aside) < site.Width/2 && free < end.Free {
			end.Free, end.Until, endAge = free, [...]summarize.Limit{Solid: summarize.UntilObstacle, Drop: summarize.UntilDrop, Void: summarize.UntilUnknown}[t.Kind], float64(t.Age)
		}
	}
	within := func(life float64) Reach {
		const footGap = 0.25 // metres of unseen floor that count as free at the foot of a thing, or between two rays
		reach, wanted := Reach{Until: summarize.UntilUnknown}, 0
		for along := CellSize / 2; along < end.Free && along < reach.Free+footGap; along += CellSize / 2 {
			var ages [3]float64
			for i, aside := range [...]float64{0, -site.Width / 3, site.Width / 3} {
				ages[i] = n.floorAge(cellAt(n.head.Robot.At.Add(heading.Scale(site.Front + along)).Add(heading.Left().Scale(aside))))
			}
			// A way may begin at the rim of the view. Once most of its width has had floor, most must go on having it.
			if slices.Sort(ages[:]); ages[1] < life && along > footGap {
				wanted = 1
			}
			if age := ages[wanted]; age < life {
				reach.Free, reach.Age = along, max(reach.Age, age)
			}
		}
		if reach.Free > end.Free-footGap && (endAge < life || end.Until == summarize.UntilDrop) {
			reach = Reach{end.Free, end.Until, max(reach.Age, endAge)}
		}
		return Reach{centimetres(reach.Free), reach.Until, rounded(reach.Age+n.Age.Seconds(), 10)}
	}
	return within(presentFor), within(math.Inf(1)), Reach{centimetres(end.Free), end.Until, rounded(endAge+n.Age.Seconds(), 10)}
}
