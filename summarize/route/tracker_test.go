package route

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

// routeThrough numbers a stop at each place, from 1.
func routeThrough(places ...point) []Stop {
	var stops []Stop
	for i, p := range places {
		stops = append(stops, Stop{ID: fmt.Sprint(i + 1), X: p.x, Y: p.y, Placed: true})
	}
	return stops
}

// drive reports a pose a second along straight lines, and returns the ids reached.
// A place given twice is a wait of five seconds.
func drive(tracker *Tracker, stride float64, path ...point) string {
	var reached []string
	now := time.Unix(0, 0)
	report := func(p point) {
		now = now.Add(time.Second)
		if stop, ok := tracker.Report(depth.Report{Pose: &depth.Pose{X: p.x, Y: p.y}, Time: now}); ok {
			reached = append(reached, stop.ID)
		}
	}
	report(path[0])
	for i, to := range path[1:] {
		from := path[i]
		steps := math.Ceil(from.distance(to) / stride)
		if steps == 0 {
			steps = 5
		}
		for step := 1.0; step <= steps; step++ {
			report(point{from.x + (to.x-from.x)*step/steps, from.y + (to.y-from.y)*step/steps})
		}
	}
	return strings.Join(reached, " ")
}

func TestArrivalByPose(t *testing.T) {
	a, b, c, d, e := point{0, 0}, point{10, 0}, point{10, 10}, point{0, 10}, point{-10, 10}
	between, beside := point{5, 0}, point{0.4, 0}
	for _, test := range []struct {
		name        string
		route, path []point
		stride      float64
		want        string
	}{
		{"in order", []point{a, b, c}, []point{a, b, c}, 0.3, "1 2 3"},
		{"a round trip", []point{a, b, c, a}, []point{a, a, b, c, a, a}, 0.3, "1 2 3 4"},
		{"a hub visited three times", []point{a, b, a, d, a}, []point{a, b, a, a, d, a}, 0.3, "1 2 3 4 5"},
		{"a second tour", []point{a, b, c, a}, []point{a, b, c, a, b}, 0.3, "1 2 3 4 2"},
		{"a later stop on the way", []point{a, b, between}, []point{a, between, between, b, between}, 0.3, "1 2 3"},
		{"back to the start too early", []point{a, b, c, a}, []point{a, b, a, a}, 0.3, "1 2"},
		{"one left out", []point{a, b, c, d}, []point{a, c, d, b}, 0.3, "1 3 4"},
		{"one seemingly left out", []point{a, b, c, d}, []point{a, c, b, c, d}, 0.3, "1 3 2 3 4"},
		{"two left out, with a wait", []point{a, b, c, d, e}, []point{a, d, d, e}, 0.6, "1 4 5"},
		{"two left out, without", []point{a, b, c, d, e}, []point{a, d, e}, 0.6, "1 5"},
		{"a far stop brushed", []point{a, b, c, d, e}, []point{a, d, between, b}, 0.6, "1 2"},
		{"joined under way", []point{a, b, c, d}, []point{c, d}, 0.3, "3 4"},
		{"parked at the last stop", []point{b, c, a}, []point{a, a, b, c, a}, 0.3, "1 2 3"},
		{"passed between two poses", []point{a, between, c}, []point{a, {8, 0}}, 2, "1 2"},
		{"stops closer than the radius", []point{a, beside, a}, []point{a, a, beside, beside}, 0.1, "1 2"},
		{"a single stop", []point{a}, []point{b, a, b, a}, 0.3, "1"},
		{"no route", nil, []point{a, b}, 0.3, ""},
	} {
		if got := drive(NewTracker(routeThrough(test.route...), DefaultOptions()), test.stride, test.path...); got != test.want {
			t.Errorf("%s: reached %q, want %q", test.name, got, test.want)
		}
	}
}

func TestPosition(t *testing.T) {
	museum := []Stop{
		{ID: "1", Name: "Lobby", Placed: true},
		{ID: "2", Name: "Fossil Hall", X: 3, Y: 4, Placed: true},
		{ID: "3", Name: "Lobby", Placed: true},
		{ID: "4", Name: "Café"},
		{ID: "End", X: -5, Placed: true},
	}
	for _, test := range []struct {
		name     string
		stops    []Stop
		reports  string // one a line, a second apart; an empty line is a minute
		want     string
		arrivals int
	}{
		{"nothing said", museum, `{"status":"idle"}`, `{}`, 0},
		{"a number", museum, `{"waypoint":2}`, `{"waypoint":"2","name":"Fossil Hall","next":"3","progress":0.4}`, 1},
		{"spellings of one stop", museum, `{"waypoint":"fossil_HALL "}` + "\n" + `{"waypoint":"02"}` + "\n" + `{"waypoint":2.0}`, `{"waypoint":"2","name":"Fossil Hall","next":"3","progress":0.4}`, 1},
		{"beyond ASCII", museum, `{"waypoint":"CAFÉ"}`, `{"waypoint":"4","name":"Café","next":"End","progress":0.8}`, 1},
		{"a name that comes again", museum, `{"waypoint":2}` + "\n" + `{"waypoint":"lobby"}`, `{"waypoint":"3","name":"Lobby","next":"4","progress":0.6}`, 2},
		{"the end", museum, `{"waypoint":"end"}`, `{"waypoint":"End","progress":1}`, 1},
		{"off the route", museum, `{"waypoint":"roof"}`, `{"waypoint":"roof"}`, 1},
		{"the robot's progress", museum, `{"waypoint":2,"progress":0.33}`, `{"waypoint":"2","name":"Fossil Hall","next":"3","progress":0.33}`, 1},
		{"a bearing", museum, `{"pose":{"x":0,"y":0,"theta":1.5708}}`, `{"waypoint":"1","name":"Lobby","next":"2","distance":5,"bearing":-37,"progress":0.2}`, 1},
		{"not set out", museum, `{"pose":{"x":-2,"y":0,"theta":12.5664}}`, `{"next":"1","distance":2,"bearing":0}`, 0},
		{"a next stop with no place", museum, `{"waypoint":3,"pose":{"x":0,"y":0}}`, `{"waypoint":"3","name":"Lobby","next":"4","progress":0.6}`, 1},
		{"past a stop with no place", museum, `{"waypoint":3}` + "\n" + `{"pose":{"x":-5,"y":0}}`, `{"waypoint":"End","progress":1}`, 2},
		{"an old pose", museum, `{"pose":{"x":0,"y":0}}` + "\n\n" + `{"waypoint":2}`, `{"waypoint":"2","name":"Fossil Hall","next":"3","progress":0.4}`, 2},
		{"a lagging word", museum, `{"waypoint":1}` + "\n" + `{"pose":{"x":3,"y":4}}` + "\n" + `{"waypoint":1}`, `{"waypoint":"2","name":"Fossil Hall","next":"3","distance":5,"bearing":-127,"progress":0.4}`, 2},
		{"the agent's claim", museum, `{"waypoint":2,"progress":1,"pose":{"x":0,"y":0},"by_agent":true}`, `{}`, 0},
		{"no route", nil, `{"waypoint":"Dock","progress":0}` + "\n" + `{"waypoint":"dock","pose":{"x":0,"y":0}}`, `{"waypoint":"Dock","progress":0}`, 1},
	} {
		tracker, now, arrivals := NewTracker(test.stops, DefaultOptions()), time.Unix(0, 0), 0
		for line := range strings.SplitSeq(test.reports, "\n") {
			if now = now.Add(time.Second); line == "" {
				now = now.Add(time.Minute)
				continue
			}
			report, err := depth.ParseReport([]byte(line))
			if err != nil {
				t.Fatal(err)
			}
			report.Time = now
			if _, ok := tracker.Report(report); ok {
				arrivals++
			}
		}
		if got, _ := json.Marshal(tracker.Position()); string(got) != test.want || arrivals != test.arrivals {
			t.Errorf("%s: %s after %d arrivals, want %s after %d", test.name, got, arrivals, test.want, test.arrivals)
		}
	}
}

func TestReportAllocatesNothing(t *testing.T) {
	tracker := NewTracker(routeThrough(point{0, 0}, point{5, 0}), DefaultOptions())
	reports := []depth.Report{{Pose: &depth.Pose{}}, {Waypoint: "02"}, {Waypoint: "Elsewhere"}}
	if allocations := testing.AllocsPerRun(10, func() {
		for _, report := range reports {
			tracker.Report(report)
		}
	}); allocations != 0 {
		t.Errorf("%g allocations", allocations)
	}
}
