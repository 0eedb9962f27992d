package route

// leavingShare is how many arrival radii away a robot has left a stop. It is above 1, so that one
// that stands at the rim does not come and go with its localiser's noise.
const leavingShare = 1.5

// stay is the robot's visit to the stop that it last reached.
type stay struct {
	began  point // the first pose since: a stop may have no coordinates, or the robot its own idea of them
	placed bool
	over   bool
}

// follow takes in where the robot is now.
func (s *stay) follow(place point, stop Stop, radius float64) {
	if !s.placed {
		s.began, s.placed = place, true
	}
	away := place.distance(s.began)
	if stop.Placed {
		away = min(away, place.distance(stop.point()))
	}
	s.over = away > leavingShare*radius || s.over && away > radius
}
