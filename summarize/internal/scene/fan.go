package scene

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
	// Long steps pass over the corners of a pit, so the lanes beside one are walked again in short ones.
	for i := 1; i < FanLanes; i++ {
		s.retrace(i, &s.Fan[i-1])
	}
	for i := FanLanes - 2; i >= 0; i-- {
		s.retrace(i, &s.Fan[i+1])
	}
}

// AtEdge reports whether the lane ends at a drop or a void.
func (l *Lane) AtEdge() bool { return l.Until == AtDrop || l.Until == AtVoid }

// retrace looks along a lane for the drop that ends its neighbour.
func (s *Scene) retrace(i int, neighbour *Lane) {
	const before, beyond, step = 0.3, 1.2, 0.07 // metres
	lane := &s.Fan[i]
	if neighbour.Until != AtDrop || lane.Until == AtDrop || lane.Reach == 0 {
		return
	}
	wasLow := false
	last := min(neighbour.Reach+beyond, lane.Reach+beyond/2, dropReach)
	for distance := neighbour.Reach - before; distance < last; distance += step {
		// Beside a known drop, two low readings in a row are enough: they are the top of its side.
		f := s.groundAt(Point{}.Plus(s.headings[i], distance))
		low := f.ground == level && f.at.Z < -s.tolerance.at(f.depth)*2/3
		if f.ground == sunken || low && wasLow {
			*lane = Lane{Reach: distance - 2*step, Until: AtDrop}
			return
		}
		wasLow = low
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
