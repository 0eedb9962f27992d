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
	stations := s.fanStations
	for len(stations) > 1 && stations[0] < 0.7*s.Way.Blind {
		stations = stations[1:]
	}
	for i, heading := range s.headings {
		switch {
		case s.Way.Blind == 0:
			s.Fan[i] = Lane{Reach: s.sightAlong(heading), Until: AtSight}
		case s.Camera.InView(Point{}.Plus(heading, s.Way.Blind+0.5)), s.Camera.InView(Point{}.Plus(heading, s.Way.Blind+2)):
			s.Fan[i] = s.walkLane(heading, stations)
		default:
			s.Fan[i] = Lane{Until: AtSight}
		}
	}
}

// walkLane follows the floor along a heading in long steps.
func (s *Scene) walkLane(heading Point, stations []float64) Lane {
	const patience = 3 // stations without floor
	l := &s.lanes[0]
	l.reset(Point{}, heading)
	for i := s.skim(l, stations, 0); i < len(stations); i = s.skim(l, stations, i+1) {
		if l.seen > dropReach && s.groundAt(l.at(stations[i])).ground == sunken {
			return Lane{Reach: l.seen, Until: AtSight}
		}
		switch f := s.inspect(l, stations, i); {
		case l.until != AtRange:
			return s.laneEdge(l, stations[i])
		case f.ground == sunken:
			return Lane{Reach: l.seen, Until: AtSight}
		case f.ground == raised:
			return Lane{Reach: greater(l.seen, f.at.Range()), Until: AtObstacle}
		case f.ground != level && l.entered > 0 && i >= patience && greater(l.seen, l.entered) < stations[i+1-patience]:
			return Lane{Reach: l.seen, Until: AtSight}
		}
	}
	if l.marks[len(stations)-1].ground != level {
		return Lane{Reach: l.seen, Until: AtSight}
	}
	return Lane{Reach: s.Range}
}

// laneEdge closes in on the edge of the drop or void that ended a lane at a distance.
func (s *Scene) laneEdge(l *lane, distance float64) Lane {
	near := greater(l.seen, l.entered)
	for range 3 {
		if middle := (near + distance) / 2; s.groundAt(l.at(middle)).ground == level {
			near = middle
		} else {
			distance = middle
		}
	}
	if l.until == AtDrop && near > dropReach {
		return Lane{Reach: near, Until: AtSight}
	}
	return Lane{Reach: near, Until: l.until}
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
	s.rank(len(s.Sites) - 1)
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
