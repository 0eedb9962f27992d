package sim

import (
	"math"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

// Stop is a named place on the tour's route.
type Stop struct {
	ID, Name string
	X, Y     float64
}

// Stops returns the tour's stops in order. After the last, the robot returns to the first.
func Stops() []Stop {
	return []Stop{
		{"1", "entrance", 0, 0},
		{"2", "meteorite case", 4, 0},
		{"3", "fossil hall", 9, 0},
		{"4", "ocean room", 9, 4},
		{"5", "gift shop", 0, 4},
	}
}

// The robot waits at the fossil hall through both of these moments, counted from the start of a lap.
const (
	VisitorAside = 19 * time.Second // the visitor stands 2 m away, to the left
	VisitorAhead = 24 * time.Second // the visitor stands 0.8 m ahead
)

// museum returns two halls with a doorway on each side of the route's loop.
func museum() []Thing {
	return slices.Concat(
		Walls(-2.5, -2.5, 14, 7),
		Doorway(6.5, 0, 1.6, 2.1, 1.7),
		Doorway(6.5, 4, 1.6, 2.1, 2.2),
		Table(2.2, 5.5, 1.6, 0.8, 0.75),
		[]Thing{
			Box(2.2, 1.5, 0.6, 0.6, 1.1),                                        // plinth
			Box(4.4, -1.5, 1.2, 0.7, 1.3),                                       // meteorite case
			Column(4.6, 2.2, 0.45, 2.6),                                         // pillar
			Box(12.2, -1.5, 1.2, 1.4, 0.9),                                      // fossil bed
			Box(10.4, 4.6, 0.5, 1.6, 0.45),                                      // bench
			Column(7.8, 2.6, 0.06, 1),                                           // rope post
			Box(-1.9, 2.2, 0.6, 1.8, 1.05),                                      // counter
			Box(4.6, 3, 0.35, 0.25, 0.2),                                        // a bag left on the floor
			{Shape: Pit, X: -1.2, Y: 6, Length: 2.5, Width: 1.9, Bottom: -0.34}, // stairwell
		},
	)
}

// key is where someone is at a moment. Between two keys they move evenly.
type key struct {
	at     float64 // seconds into the lap
	pose   depth.Pose
	stop   int // the index of the stop last reached
	status string
}

// robotKeys returns the robot's lap: at each stop it waits, turns on the spot and drives on.
func robotKeys() []key {
	const speed, turnRate = 0.7, math.Pi / 4 // metres and radians a second
	waits := [...]float64{1, 2, 13, 2, 2}    // seconds
	var keys []key
	var now key
	stops := Stops()
	for i, stop := range stops {
		next := stops[(i+1)%len(stops)]
		heading := math.Atan2(next.Y-stop.Y, next.X-stop.X)
		turn := math.Remainder(heading-now.pose.Theta, 2*math.Pi)
		now.stop, now.status = i, "arrived"
		keys = append(keys, now)
		now.at, now.status = now.at+waits[i], "moving"
		keys = append(keys, now)
		now.at, now.pose.Theta = now.at+math.Abs(turn)/turnRate, now.pose.Theta+turn
		keys = append(keys, now)
		now.at += math.Hypot(next.X-stop.X, next.Y-stop.Y) / speed
		now.pose.X, now.pose.Y = next.X, next.Y
	}
	keys = append(keys, now)
	now.at, now.pose.Theta = now.at+(2*math.Pi-now.pose.Theta)/turnRate, 2*math.Pi
	return append(keys, now)
}

// visitorKeys returns the visitor's walk, for a visitor who is visitorWidth across.
func visitorKeys() []key {
	aside, ahead := depth.Pose{X: 11.2, Y: 1.15}, depth.Pose{X: 10.1 + visitorWidth/2}
	at := VisitorAhead.Seconds()
	return []key{{pose: aside}, {at: at - 3, pose: aside}, {at: at - 1, pose: ahead}, {at: at + 2, pose: ahead}, {at: at + 4, pose: aside}}
}

const visitorWidth, visitorHeight = 0.44, 1.7

// keyAt returns the state between keys at a moment; after the last key, nothing moves.
func keyAt(keys []key, seconds float64) key {
	next := slices.IndexFunc(keys, func(k key) bool { return k.at > seconds })
	if next < 0 {
		return keys[len(keys)-1]
	}
	now, to := keys[next-1], keys[next]
	now.pose = between(now.pose, to.pose, (seconds-now.at)/(to.at-now.at))
	return now
}
