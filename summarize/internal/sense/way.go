package sense

import (
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

const maxWayLanes = 33

// wayLanes returns the number of lanes across a robot's width. It is odd, so that one is in the middle.
func wayLanes(width float64) int {
	return min(maxWayLanes, 1+2*int(math.Ceil((width/2-LeastScatter)/laneSpacing)))
}

// walkWay follows the floor under the robot's way as far as the first obstacle. It ends the way
// sooner where the floor drops or returns nothing, and says how far it is seen.
func (c *Camera) walkWay() {
	way, lanes := &c.seen.Way, c.way.lanes
	if c.floor.Source == floor.None {
		return
	}
	spacing := (c.robot.Width - 2*LeastScatter) / float64(len(lanes)-1)
	stations := c.pace(&c.way, way.Free)
	for i := range lanes {
		c.follow(&c.way, &lanes[i], geom.Vec2{Y: spacing * float64(i-len(lanes)/2)}, geom.Vec2{X: 1}, stations)
	}

	// Cameras lose the pixels along an obstacle's foot.
	foot := way.Free
	if way.Until == Solid {
		foot -= footLength + c.noise.scatter(foot)/2
	}
	var edge *lane
	var sights [maxWayLanes]float64
	inView, floorSeen, left, beside := sights[:0], false, math.Inf(1), math.Inf(1)
	for i := range lanes {
		l := &lanes[i]
		sight := c.vouched(l)
		switch {
		case l.from == 0:
			continue
		case l.until == Drop || l.until == Void && l.edge < foot:
			if edge == nil || l.seen < edge.seen {
				edge = l
			}
			if sight == l.seen { // or else the edge is beyond what the lane can vouch for
				sight = way.Free
			}
		case l.until == Unseen && l.edge > 0:
			left = min(left, l.beforeEdge()) // what may be a drop is no hole in the image
		case sight >= foot, l.until == Range && way.Until == Solid:
			sight = way.Free
		case l.until == Range && l.last == way.Free && sight == l.seen:
			sight = way.Free
		}
		inView, floorSeen = append(inView, sight), floorSeen || l.seen > 0
		// The view must hold the robot's whole width. At its margin, a black thing looks like its end.
		if !l.leftView {
			sight = math.Inf(1)
		}
		left, beside = min(left, max(sight, beside)), sight
	}
	// A hole in the image hides a lane or two, so it takes most of them to lose the floor.
	way.Sight = way.Free
	if len(inView) > 0 {
		slices.Sort(inView)
		if way.Sight = min(inView[len(inView)/2], left); 2*len(inView) < len(lanes) && way.Until != Solid {
			way.Sight = 0 // most of the way's width never comes into view
		}
	}
	if floorSeen || edge != nil && edge.until == Drop || c.floor.Source == floor.Fitted && (len(inView) > 0 || way.Until == Solid) {
		way.Blind = c.blindStretch()
	}
	if edge != nil {
		c.endWayAt(edge)
		// Lanes that lost the floor just before a void have met its foot.
		if foot := inView[len(inView)/4]; way.Until == Void && foot < way.Free && foot > way.Free-missingBase {
			way.Free, way.Sight = foot, min(way.Sight, foot)
		}
		for i := range lanes {
			if l := &lanes[i]; l.until == edge.until && l.edge < edge.edge+hiddenRun {
				c.addEdges(l, 1)
			}
		}
	}
	way.Grade = c.steepest(&lanes[len(lanes)/2], min(way.Free, way.Sight, trustedRange))
	c.endWayAtSlopes()
}

// beforeEdge returns how far a lane is free that ends at what may be a drop.
func (l *lane) beforeEdge() float64 { return min(l.edge, l.seen+footLength) }

// endWayAt ends the way where a lane meets a drop or a void.
func (c *Camera) endWayAt(l *lane) {
	way := &c.seen.Way
	if l.until == Drop && l.edge > dropReach {
		way.Sight = min(way.Sight, l.beforeEdge())
		return
	}
	way.Free, way.Until, way.Side, way.Unplaced = (l.seen+l.edge)/2, l.until, l.start.Y, l.seen == 0
	if way.Unplaced {
		way.Free, way.Side = l.edge, 0
	}
	if way.Sight > way.Free-missingBase || way.Unplaced {
		way.Sight = way.Free
	}
}

// steepest returns the grade of a lane's steepest stretch within a distance, or zero if that may be noise.
func (c *Camera) steepest(l *lane, reach float64) (grade float64) {
	const stretch, stride = 2 * bendRun, bendRun / 3
	if !l.slopes {
		return 0
	}
	for end := min(l.seen, reach); end > l.from+stretch/2; end -= stride {
		begin := max(end-stretch, l.from)
		rise := l.groundAt(end) - l.groundAt(begin)
		if math.Abs(rise) > c.band.bottom(end)*2/3 && math.Abs(rise) > math.Abs(grade)*(end-begin) {
			grade = rise / (end - begin)
		}
	}
	return grade
}

// blindStretch returns where the floor straight ahead comes into view, or zero if it never does.
func (c *Camera) blindStretch() float64 {
	hidden := 0.0
	for _, station := range c.way.stations {
		shown := station.distance
		if !c.InView(geom.Vec3{X: shown}) {
			hidden = shown
			continue
		}
		for shown-hidden > 10*millimetre {
			if middle := (hidden + shown) / 2; c.InView(geom.Vec3{X: middle}) {
				shown = middle
			} else {
				hidden = middle
			}
		}
		return shown
	}
	return 0
}
