package route

import "time"

const (
	// maxStride is the longest step between two poses, in metres, that counts as driven. A longer
	// one is the robot finding itself again on its map.
	maxStride = 3.0
	// dwell is how long the robot must stay at a stop far out of turn for that to be a visit.
	dwell = 3 * time.Second
	// detour is how much longer than the straight line a way to the next stop may well be.
	detour = 1.3
)

// arrivals is what it takes to tell a visit to a stop from passing it on the way to another.
type arrivals struct {
	setOut point // where the present leg began
	// skipped is the stop that was due when the robot reached a later one, until the next arrival
	// shows whether it was really left out.
	skipped int
	// visited is the stop out of turn that the robot was last near, and since is when it came there.
	visited int
	since   time.Time
	left    bool // the robot is no longer near visited
}

// arrival returns the stop that the robot reaches by moving to a place, or none.
func (t *Tracker) arrival(place point, now time.Time) int {
	a := &t.arrivals
	due := t.due()
	for _, index := range [...]int{due, a.skipped} {
		if t.passes(index, place) {
			a.skipped, a.visited = none, none
			return index
		}
	}
	index := t.laterStopAt(due, place)
	if index == none {
		a.left = true
		return none
	}
	followsOn := a.visited != none && index == t.placedAfter(a.visited)
	if index != a.visited || a.left {
		a.visited, a.since, a.left = index, now, false
	}
	switch {
	case !t.posed && t.current == none:
		// The first pose of all: the tour may be under way already. Many tours end where the robot parks.
		if index == len(t.stops)-1 {
			a.visited = none
			return none
		}
	case t.onTheWay(index, due):
		return none
	case index != t.placedAfter(due) && !followsOn && now.Sub(a.since) < dwell:
		return none
	}
	a.skipped, a.visited = due, none
	return index
}

// due returns the next stop that has a place. After the last, it is the first of a new tour that
// lies elsewhere.
func (t *Tracker) due() int {
	if t.current < len(t.stops)-1 {
		return t.placedAfter(t.current)
	}
	first := t.placedAfter(none)
	if first != none && t.isAt(t.current, t.stops[first].point()) {
		return t.placedAfter(first)
	}
	return first
}

// placedAfter returns the first stop after index that has a place, or none.
func (t *Tracker) placedAfter(index int) int {
	for i := index + 1; i < len(t.stops); i++ {
		if t.stops[i].Placed {
			return i
		}
	}
	return none
}

// passes reports whether the step from the last pose to a place reaches a stop, which may be none.
func (t *Tracker) passes(index int, place point) bool {
	if index == none {
		return false
	}
	stop, from := t.stops[index].point(), place
	if t.posed && t.place().distance(place) <= maxStride {
		from = t.place()
	}
	// Of two stops whose circles overlap, the robot is at the nearer.
	if t.isAt(t.current, place) && t.stops[t.current].point().distance(place) < stop.distance(place) {
		return false
	}
	return stop.distanceToPath(from, place) <= t.radius
}

// laterStopAt returns the first stop after the due one that is at a place, or none. A place where
// the robot has already been on this tour says nothing about a later visit to it.
func (t *Tracker) laterStopAt(due int, place point) int {
	if due == none || t.current == len(t.stops)-1 {
		return none
	}
	for i := range t.stops {
		if t.isAt(i, place) {
			if i <= due {
				return none
			}
			return i
		}
	}
	return none
}

// onTheWay reports whether the robot would come by one stop in driving this leg to another.
func (t *Tracker) onTheWay(index, goal int) bool {
	from, by, to := t.arrivals.setOut, t.stops[index].point(), t.stops[goal].point()
	return from.distance(by)+by.distance(to) <= detour*from.distance(to)+2*t.radius
}
