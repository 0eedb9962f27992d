package scene

import "math"

// The fan of lanes along which the floor is walked to find gaps, from right to left.
const (
	FanStep  = 4 // degrees
	FanLanes = 2*(88/FanStep) + 1
)

// Lane is what the floor allows along one bearing. Obstacles are not counted.
type Lane struct {
	Reach float64 // metres; zero for a bearing that is out of view
	Until Limit
}

// LaneBearing returns the bearing of a lane of the fan, in degrees.
func LaneBearing(lane int) int { return (lane - FanLanes/2) * FanStep }

func fanHeadings() (headings [FanLanes]Point) {
	for i := range headings {
		headings[i] = headingOf(float64(LaneBearing(i)))
	}
	return headings
}

func (s *Scene) walkFan() {
	start := s.Way.Blind / 2
	for i, heading := range s.headings {
		switch {
		case s.Way.Blind == 0:
			s.Fan[i] = Lane{Reach: s.sightAlong(heading), Until: AtSight}
		case s.Camera.InView(Point{}.Plus(heading, s.Way.Blind+0.5)), s.Camera.InView(Point{}.Plus(heading, s.Way.Blind+2)):
			s.Fan[i] = s.walkLane(heading, start)
		default:
			s.Fan[i] = Lane{Until: AtSight}
		}
	}
}

// walkLane follows the floor along a heading in long steps.
func (s *Scene) walkLane(heading Point, start float64) Lane {
	const patience = 3 // steps without floor
	var lane stride
	misses := 0
	for distance := greater(start, 0.1); distance < s.Range; distance += 0.1 + 0.14*distance {
		f, limit := s.step(&lane, Point{}.Plus(heading, distance), heading, distance)
		switch {
		case limit != AtRange:
			return s.laneEdge(lane, heading, distance, limit)
		case f.ground == raised:
			return Lane{Reach: greater(lane.seen, f.at.Range()), Until: AtObstacle}
		case f.ground == level:
			misses = 0
		case lane.entered > 0:
			if misses++; misses == patience {
				return Lane{Reach: lane.seen, Until: AtSight}
			}
		}
	}
	if misses > 0 || lane.seen == 0 {
		return Lane{Reach: lane.seen, Until: AtSight}
	}
	return Lane{Reach: s.Range}
}

// laneEdge closes in on the edge of a drop or void that was met at a distance.
func (s *Scene) laneEdge(lane stride, heading Point, distance float64, limit Limit) Lane {
	near := greater(lane.seen, lane.entered)
	for range 3 {
		if middle := (near + distance) / 2; s.groundAt(Point{}.Plus(heading, middle)).ground == level {
			near = middle
		} else {
			distance = middle
		}
	}
	if limit == AtDrop && near > dropReach {
		limit = AtSight
	}
	return Lane{Reach: near, Until: limit}
}

// addEdges makes things of the drops in the fan, and of the drop or void that ends the way.
func (s *Scene) addEdges(edge Point) {
	const apart = 0.5 // metres between edges that are not the same thing
	ended := s.Way.Until == AtDrop || s.Way.Until == AtVoid
	shape := Unknown
	if s.Way.Until == AtDrop {
		shape = Drop
	}
	for first := 0; first < FanLanes && len(s.Things) < MaxThings-1; first++ {
		limit, last := s.Fan[first].Until, first
		if limit != AtDrop && (limit != AtVoid || s.Way.Until != AtVoid) {
			continue
		}
		joins := false
		from := len(s.Sites)
		for ; last < FanLanes && s.Fan[last].Until == limit; last++ {
			p := Point{}.Plus(s.headings[last], s.Fan[last].Reach)
			joins = joins || ended && limit == s.Way.Until && p.To(edge) < apart
			s.addEdgeSite(p, s.Fan[last].Reach*FanStep/2*math.Pi/180)
		}
		switch {
		case joins:
			s.addEdge(shape, from, &edge)
			ended = false
		case limit == AtDrop && last-first > 1: // one lane alone is more often a reflection
			s.addEdge(Drop, from, nil)
		}
		first = last - 1
	}
	if ended {
		s.addEdge(shape, len(s.Sites), &edge)
	}
}

func (s *Scene) addEdgeSite(p Point, halfWidth float64) {
	s.Sites = append(s.Sites, Site{X: p.X, Right: p.Y - halfWidth, Left: p.Y + halfWidth})
}

// addEdge makes a thing of the sites from an index onwards, and of the edge that ends the way, if given.
func (s *Scene) addEdge(shape Shape, from int, edge *Point) {
	if edge != nil && edge.X > 0 {
		s.addEdgeSite(*edge, laneSpacing)
	}
	thing := Thing{Shape: shape, Right: Point{Y: -s.Width / 2}, Left: Point{Y: s.Width / 2}}
	if start := len(s.chart.members); from < len(s.Sites) {
		for i := from; i < len(s.Sites); i++ {
			s.chart.members = append(s.chart.members, int32(i))
		}
		g := s.outline(s.chart.members[start:])
		thing.Sites, thing.Right, thing.Left, thing.Nearest = g.sites, g.right, g.left, s.Sites[g.nearest].Nearest()
	}
	if edge != nil {
		thing.EndsWay = true
		if ahead := (Point{X: s.Way.Free, Y: thing.Nearest.Y}); math.Abs(ahead.Y) < s.Width/2 {
			thing.Nearest = ahead
		}
	}
	thing.InTheWay = thing.EndsWay || s.reachesIntoWay(thing.Sites)
	s.Things = append(s.Things, thing)
}
