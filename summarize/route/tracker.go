package route

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

// Options says how a route is followed. Start from [DefaultOptions].
type Options struct {
	// ArrivalRadius is how near a stop, in metres, a pose must come for the robot to have reached it.
	ArrivalRadius float64 `yaml:"arrival_radius"`
}

// DefaultOptions returns an arrival radius of twice the goal tolerance that is usual in navigation stacks.
func DefaultOptions() Options { return Options{ArrivalRadius: 0.5} }

// Validate reports a setting that is impossible.
func (o Options) Validate() error {
	if !(o.ArrivalRadius >= 0.05 && o.ArrivalRadius <= 50) {
		return fmt.Errorf("arrival_radius is %g: give 0.05 to 50 metres", o.ArrivalRadius)
	}
	return nil
}

// none is the index of no stop.
const none = -1

// poseLife is how long a pose still gives a distance and bearing once reports come without one.
const poseLife = 10 * time.Second

// Tracker turns a robot's reports into its [Position]. It allocates nothing after [NewTracker],
// and is for one goroutine at a time.
type Tracker struct {
	stops  []Stop
	radius float64

	current  int    // the stop last reached, or none
	offRoute string // the waypoint last reported, if the route does not have it
	reported string // the waypoint last reported
	progress Number

	pose     depth.Pose
	poseTime time.Time
	posed    bool
	arrivals arrivals
	stay     stay

	position Position
}

// NewTracker returns a tracker for a robot that has not set out. With no stops it passes on the
// waypoint and progress that the robot reports.
func NewTracker(stops []Stop, options Options) *Tracker {
	return &Tracker{
		stops: slices.Clone(stops), radius: options.ArrivalRadius, current: none,
		arrivals: arrivals{skipped: none, visited: none},
	}
}

// Position returns where the robot is. It is empty until the robot has said something about that.
func (t *Tracker) Position() Position { return t.position }

// Goal returns the place of the next stop. It has a meaning while the position has a distance.
func (t *Tracker) Goal() (x, y float64) { return t.stops[t.current+1].X, t.stops[t.current+1].Y }

// Report takes in a valid report, and returns the stop that the robot has thereby reached, if any.
// A waypoint that the route does not have is a stop with only an ID. The agent's own claims are ignored.
func (t *Tracker) Report(report depth.Report) (reached Stop, ok bool) {
	if report.ByAgent {
		return Stop{}, false
	}
	waypoint := strings.TrimSpace(string(report.Waypoint))
	if pose := report.Pose; pose != nil {
		// The robot's word for where it is outranks what its pose suggests.
		if waypoint == "" {
			reached, ok = t.reach(t.arrival(point{pose.X, pose.Y}, report.Time))
		}
		if !t.posed {
			t.arrivals.setOut = point{pose.X, pose.Y}
		}
		t.pose, t.poseTime, t.posed = *pose, report.Time, true
	} else if report.Time.Sub(t.poseTime) > poseLife {
		t.posed = false
	}
	if waypoint != "" {
		reached, ok = t.hear(waypoint)
	}
	if ok {
		t.stay = stay{}
	}
	if t.posed {
		t.stay.follow(t.place(), t.reached(), t.radius)
	}
	if report.Progress != nil {
		t.progress = Number{*report.Progress, true}
	}
	t.position = t.locate()
	return reached, ok
}

// Reframe says that the poses so far were not in the route's coordinates, so that the next is as good as the first.
// What the robot has said of its waypoint stands.
func (t *Tracker) Reframe() {
	if t.posed, t.stay = false, (stay{}); t.reported == "" && t.current != none {
		t.current, t.progress, t.arrivals = none, Number{}, arrivals{skipped: none, visited: none}
	}
}

// hear takes the robot's word that it is at a waypoint.
func (t *Tracker) hear(waypoint string) (reached Stop, ok bool) {
	repeated := sameLabel(waypoint, t.reported)
	t.reported = waypoint
	index := t.find(waypoint)
	switch {
	case repeated && (index == none || t.posed && t.isAt(t.current, t.place())):
		// A robot may go on naming its last stop for a moment after its pose has reached the next.
		return Stop{}, false
	case index == none:
		t.offRoute = waypoint
		return Stop{ID: waypoint}, true
	}
	t.arrivals.skipped, t.arrivals.visited = none, none
	return t.reach(index)
}

// find returns the stop with that id, or else that name. Of several, it is the current one or the next to come.
func (t *Tracker) find(label string) int {
	byName := none
	for ahead := range t.stops {
		i := (max(t.current, 0) + ahead) % len(t.stops)
		if sameLabel(label, t.stops[i].ID) {
			return i
		}
		if byName == none && sameLabel(label, t.stops[i].Name) {
			byName = i
		}
	}
	return byName
}

// reach makes a stop the current one, and returns it if that is news.
func (t *Tracker) reach(index int) (reached Stop, ok bool) {
	if index == none || index == t.current && t.offRoute == "" {
		return Stop{}, false
	}
	t.current, t.offRoute = index, ""
	t.progress = Number{round(float64(index+1)/float64(len(t.stops)), 1000), true}
	if stop := t.stops[index]; stop.Placed {
		t.arrivals.setOut = stop.point()
	}
	return t.stops[index], true
}

// reached returns the stop last reached. It has no ID if there is none.
func (t *Tracker) reached() Stop {
	if t.offRoute != "" || t.current == none {
		return Stop{ID: t.offRoute}
	}
	return t.stops[t.current]
}

func (t *Tracker) place() point { return point{t.pose.X, t.pose.Y} }

// isAt reports whether a place is within the radius of a stop, which may be none.
func (t *Tracker) isAt(index int, place point) bool {
	return index != none && t.stops[index].Placed && t.stops[index].point().distance(place) <= t.radius
}

func (t *Tracker) locate() Position {
	last := t.reached()
	position := Position{Waypoint: last.ID, Name: last.Name, Between: t.stay.over && last.ID != "", Progress: t.progress}
	if t.offRoute != "" || t.current == none && !t.posed || t.current+1 == len(t.stops) {
		return position
	}
	next := t.stops[t.current+1]
	if position.Next = next.ID; position.Between {
		position.NextName = next.Name
	}
	if next.Placed && t.posed {
		turn := math.Atan2(next.Y-t.pose.Y, next.X-t.pose.X) - t.pose.Theta
		position.Distance = Number{round(t.place().distance(next.point()), 100), true}
		position.Bearing = Number{round(math.Remainder(turn, 2*math.Pi)*180/math.Pi, 1), true}
	}
	return position
}

// round keeps a value to one part in scale. Adding zero turns -0 into 0.
func round(value, scale float64) float64 { return math.Round(value*scale)/scale + 0 }
