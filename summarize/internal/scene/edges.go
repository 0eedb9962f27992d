package scene

import "math"

// addEdges makes things of the drops and voids in the fan, and of the one that ends the way.
func (s *Scene) addEdges(edge Point) {
	const apart = 0.5 // metres between edges that are not the same thing
	ended := s.Way.Until == AtDrop || s.Way.Until == AtVoid
	shape := shapeOf(s.Way.Until)
	if s.Way.Until == AtVoid && s.Way.Free == 0 {
		// Where the hidden floor lies says nothing about where the thing is, so it has no sites.
		s.addEdge(shape, len(s.Sites), new(Point))
		return
	}
	for first := 0; first < FanLanes && len(s.Things) < MaxThings-1; first++ {
		limit, last := s.Fan[first].Until, first
		if !s.Fan[first].AtEdge() || limit == AtVoid && s.isShadow(first) {
			continue
		}
		joins := false
		from := len(s.Sites)
		for ; last < FanLanes && s.Fan[last].Until == limit; last++ {
			p := Point{}.Plus(s.headings[last], s.Fan[last].Reach)
			joins = joins || ended && limit == s.Way.Until && p.To(edge) < apart
			s.addEdgeSite(p, s.Fan[last].Reach)
		}
		switch {
		case joins:
			s.addEdge(shape, from, &edge)
			s.fillBeyond(first, last)
			ended = false
		case last-first > 4 || last-first > 1 && (limit == AtVoid || s.Fan[first].Reach < sureReach): // less is a reflection
			s.addEdge(shapeOf(limit), from, nil)
			s.fillBeyond(first, last)
		default:
			s.Sites = s.Sites[:from]
		}
		first = last - 1
	}
	if ended {
		s.addEdge(shape, len(s.Sites), &edge)
	}
}

// fillDepth is the most sites that a lane has beyond its edge.
const fillDepth = 5

// fillBeyond gives the latest thing sites for where a run of lanes shows no floor beyond their
// edge. A robot that goes round it will need them once it is out of view.
func (s *Scene) fillBeyond(first, end int) {
	const step = 0.22 // metres
	thing, c := &s.Things[len(s.Things)-1], &s.chart
	start := len(c.members) - len(thing.Sites)
	for i := first; i < end; i++ {
		if i != first && i != end-1 && i%2 != 0 {
			continue
		}
		for n := 1; n <= fillDepth; n++ {
			distance := s.Fan[i].Reach + step*float64(n)
			p := Point{}.Plus(s.headings[i], distance)
			if distance > dropReach {
				break
			}
			c.members = append(c.members, int32(len(s.Sites)))
			s.addEdgeSite(p, 2*distance)
			// The top of a pit's far side passes for floor, so the first level place counts too.
			if s.groundAt(p).ground == level {
				break
			}
		}
	}
	thing.Sites = c.members[start:]
}

func shapeOf(limit Limit) Shape {
	if limit == AtDrop {
		return Drop
	}
	return Unknown
}

// isShadow reports whether a lane's void is no thing: too far off to tell, or the strip to the left
// of an obstacle that a stereo camera's right imager cannot see.
func (s *Scene) isShadow(lane int) bool {
	return s.Fan[lane].Reach > dropReach ||
		lane > 0 && s.Fan[lane-1].Until == AtObstacle && s.Fan[lane-1].Reach < s.Fan[lane].Reach
}

// addEdgeSite adds a site as wide as the fan's lanes are apart at that distance.
func (s *Scene) addEdgeSite(p Point, distance float64) {
	halfWidth := distance * FanStep / 2 * math.Pi / 180
	s.Sites = append(s.Sites, Site{X: p.X, Right: p.Y - halfWidth, Left: p.Y + halfWidth})
	s.rank(len(s.Sites) - 1)
}

// addEdge makes a thing of the sites from an index onwards, and of the edge that ends the way, if given.
func (s *Scene) addEdge(shape Shape, from int, edge *Point) {
	if edge != nil && edge.X > 0 {
		s.addEdgeSite(*edge, edge.X)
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
