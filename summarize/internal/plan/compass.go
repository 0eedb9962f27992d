// Package plan says where to go: the gaps in view, a path over the grid, and the heading that follows it.
// Places are from the robot's base, on which it turns.
package plan

import (
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/clearance"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// MaxGaps is the most gaps that are listed.
const MaxGaps = 4

// Gap is a run of headings that lead past something, or out of sight.
type Gap struct {
	right, left     int // sectors
	Width, Distance float64
	passes          bool // it leads past something, and so stays where it is as the view turns
}

// Heading returns the gap's middle sector.
func (g *Gap) Heading() int { return (g.right + g.left) / 2 }

func (g *Gap) nearestTo(heading int) int { return min(max(heading, g.right), g.left) }

// apart returns the number of sectors between two headings.
func apart(a, b int) int { return min(geom.Wrap(a-b), geom.Wrap(b-a)) }

// Compass holds how far the robot could go along the middle of each sector, once it had turned.
type Compass struct {
	robot *sense.Robot
	room
	empty   room                // with no mark, and nothing seen
	blocker [geom.Sectors]uint8 // the sector of each heading's first mark
	nearest *[geom.Sectors]clearance.Point
	facing  geom.Pose // the robot's heading in the world
}

// room holds metres for each heading.
type room struct {
	// clear is to the first mark, or infinite.
	clear [geom.Sectors]float64
	// margin is how near to the robot's middle the marks close by pass, up to a comfortable distance.
	margin [geom.Sectors]float64
	// seen is how far any sensor shows free floor, and zero out of view.
	seen [geom.Sectors]float64
	// isAmongThings says that some mark is close by.
	isAmongThings bool
	// edges are the nearest drop or void to the right and to the left, where the robot is by one.
	edges [2]*clearance.Point
}

// NewCompass returns a compass for a robot.
func NewCompass(robot *sense.Robot) *Compass {
	c := &Compass{robot: robot}
	for i := range geom.Sectors {
		c.empty.clear[i], c.empty.margin[i] = math.Inf(1), robot.Width/2+comfort
	}
	return c
}

// Sweep takes in the nearest marks and the current observations of a robot that faces some way in the world.
// The way straight on, as it was measured, is no longer than ahead.
func (c *Compass) Sweep(nearest *[geom.Sectors]clearance.Point, observations []*sense.Observation, ahead clearance.Way, facing geom.Vec2) {
	c.nearest, c.room, c.facing = nearest, c.empty, geom.Pose{Heading: facing}
	headings, reach := geom.Headings(), c.robot.Range+c.robot.Front
	for sector := range nearest {
		point := &nearest[sector]
		if point.Range >= reach {
			continue
		}
		must, better := point.Mark.Berth()
		c.block(point, sector, must, better, headings)
		if kind := point.Mark.Kind; (kind == sense.Drop || kind == sense.Void) && point.Range < byAnEdge {
			if edge := &c.edges[geom.Bit(sector >= geom.Ahead)]; *edge == nil || point.Range < (*edge).Range {
				*edge = point
			}
		}
	}
	for _, o := range observations {
		for sector := range o.Free {
			if !o.Free[sector].InView {
				continue
			}
			// A hole in the image cuts a single sector short.
			beside := min(float64(o.Free[geom.Wrap(sector-1)].To), float64(o.Free[geom.Wrap(sector+1)].To))
			c.seen[sector] = max(c.seen[sector], max(float64(o.Free[sector].To), beside)+o.Origin.X)
		}
	}
	if c.seen[geom.Ahead] = ahead.Free; ahead.Until != sense.Range && ahead.Until != sense.Unseen {
		c.clear[geom.Ahead] = min(c.clear[geom.Ahead], ahead.Free)
	}
}

// Avoid keeps the headings some metres from a place that has no mark. The gaps do not know of it, so it comes after them.
func (c *Compass) Avoid(p geom.Vec2, berth float64) {
	c.block(&clearance.Point{At: p, Range: p.Len()}, sectorOf(p), berth, berth, geom.Headings())
}

// block shortens the headings that meet a point in a sector. Its berth is as [grid.Mark.Berth] gives it.
func (c *Compass) block(point *clearance.Point, sector int, must, better float64, headings *[geom.Sectors]geom.Vec2) {
	p := point.At
	// One that is already too near may still go along it.
	tight, wide := c.robot.Width/2+spare, c.robot.Width/2+comfort+better
	tight = max(tight, min(tight+must, point.Range-spare))
	front, doubtful := c.robot.Front, point.Mark != nil && point.Mark.Doubt > 0
	if p.Dot(p) > (closeBy+front)*(closeBy+front)+wide*wide {
		wide = tight // it is close by along no heading
	} else {
		c.isAmongThings = true
	}
	for _, turn := range [...]int{1, -1} {
		// The sign makes a mark's distance from a heading grow along the way round.
		across := p.Left().Scale(float64(turn))
		for heading := uint(sector); ; heading += uint(turn) {
			if heading >= geom.Sectors {
				heading = uint(geom.Wrap(int(heading)))
			}
			along, aside := headings[heading].Dot(p), headings[heading].Dot(across)
			if aside > wide || along < spare {
				break
			}
			if along -= front; along < closeBy && aside-better < c.margin[heading] {
				c.margin[heading] = max(aside, 0) - better
			}
			if along < c.clear[heading] && (aside < tight || doubtful && c.mayMeet(point.Mark, headings[heading], aside)) {
				c.clear[heading], c.blocker[heading] = along, uint8(sector)
			}
		}
	}
}

// mayMeet reports whether a mark that lies some metres beside a heading may be in the way once the robot has turned to that.
func (c *Compass) mayMeet(m *grid.Mark, heading geom.Vec2, aside float64) bool {
	return aside < c.robot.Width/2+spare+m.Astray(c.facing.Turn(heading))
}

// Reach returns how far a heading is known to be free.
func (c *Compass) Reach(heading int) float64 {
	return max(min(c.clear[heading], c.seen[heading]), 0)
}

// gaps appends the gaps from right to left, each at least some metres long. A heading that merely
// meets a wall further off than its neighbour does is in none.
func (c *Compass) gaps(gaps []Gap, least float64) []Gap {
	const right, left = geom.Ahead / 2, geom.Ahead * 3 / 2
	var open, passes [geom.Sectors]bool
	far := min(lookahead, c.robot.Range-passing)
	for _, turn := range [...]int{1, -1} {
		beyond := math.Inf(1)
		for heading := geom.Ahead - turn*geom.Ahead/2; heading >= right && heading <= left; heading += turn {
			reach, before := c.Reach(heading), c.clear[heading-turn]
			switch {
			case reach > before+passing && c.isEdge(heading-turn, turn):
				beyond = min(beyond, before+passing)
			case reach < beyond:
				beyond = math.Inf(1)
			}
			if reach >= least && (reach >= beyond || reach > far && c.seen[heading-2] > far && c.seen[heading+2] > far && c.clear[heading] > c.robot.Range) {
				open[heading], passes[heading] = true, passes[heading] || reach >= beyond
			}
		}
	}
	for first := right; first <= left && len(gaps) < MaxGaps; first++ {
		if !open[first] {
			continue
		}
		last := first
		for open[last+1] {
			last++
		}
		gaps = append(gaps, Gap{first, last, c.width(first, last), c.Reach((first + last) / 2), slices.Contains(passes[first:last+1], true)})
		first = last
	}
	return gaps
}

// isEdge reports whether what blocks a heading ends there, with the next sector one way round much further off.
func (c *Compass) isEdge(heading, turn int) bool {
	sector := int(c.blocker[heading])
	for range 3 {
		next := geom.Wrap(sector + turn)
		if c.nearest[next].Range > c.nearest[sector].Range+passing/2 {
			return true
		}
		sector = next
	}
	return false
}

// width returns that of the opening that a run of headings leads through, where it is first bounded.
func (c *Compass) width(first, last int) float64 {
	const right, left = 0, 1
	headings := geom.Headings()
	distance, width := c.Reach((first+last)/2), 0.0
	var posts [2]geom.Vec2
	var bounded [2]bool
	for side, outside := range [...]int{right: first - 1, left: last + 1} {
		if bounded[side] = c.clear[outside] < c.Reach((first+last)/2); bounded[side] {
			posts[side] = c.nearest[c.blocker[outside]].At
			distance = min(distance, c.clear[outside])
		}
	}
	if width = c.robot.Width + 2*spare + (distance+c.robot.Front)*headings[first].To(headings[last]); bounded[right] && bounded[left] {
		return max(min(posts[right].To(posts[left]), width+comfort), c.robot.Width)
	}
	return width
}

// Choose returns the heading nearest to a wanted one along which the robot could go some metres,
// with room to spare where there is any. It leans to the last one, and keeps to it within a stop distance of something.
// With inView, floor must be seen that far. risk gives the share of a heading's floor that may hide something.
func (c *Compass) Choose(wanted, last int, stop, least, far float64, inView bool, risk func(heading int) float64) (heading int, ok bool) {
	best, fickle := math.Inf(1), changing
	if c.Reach(geom.Ahead) < stop {
		fickle = changingOnTheSpot
	}
	// Headings are tried outwards from the wanted one, until the turn alone costs too much.
	for i := 1; i <= geom.Sectors && float64(i/2) < best; i++ {
		h := geom.Wrap(wanted + i/2*(i%2*2-1))
		reach := c.clear[h]
		if inView {
			reach = min(reach, c.seen[h])
		}
		if reach < least {
			continue
		}
		cost := float64(i/2) + fickle*float64(apart(h, last)) + short*max(1-reach/far, 0)
		// What a heading runs into makes it short, and no more cramped than what it only just passes.
		cost += cramped * min(1-(c.margin[h]-c.robot.Width/2)/comfort, 1)
		if cost >= best {
			continue
		}
		if cost += unchecked * risk(h); cost < best {
			heading, best, ok = h, cost, true
		}
	}
	return heading, ok
}

// OpenSide returns 1 if there is more room in view to the left, and -1 if to the right. Unless a side
// is wanted anyhow, it returns 0 if no heading leads well beyond some metres.
func (c *Compass) OpenSide(free float64, anyhow bool) float64 {
	balance, best := 0.0, 0.0
	for i := 1; i <= geom.Ahead/2; i++ {
		left, right := c.Reach(geom.Ahead+i), c.Reach(geom.Ahead-i)
		balance, best = balance+left-right, max(best, max(left, right))
	}
	if best < free+passing && !anyhow {
		return 0
	}
	return math.Copysign(1, balance)
}
