package summarize_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// eventsOf returns a trip's events of some kinds, and fails unless they are exactly those, in that order.
func (tr *trip) eventsOf(among []summarize.EventKind, want ...summarize.EventKind) []summarize.Event {
	tr.tb.Helper()
	events := slices.DeleteFunc(slices.Clone(tr.events), func(e summarize.Event) bool { return !slices.Contains(among, e.Kind) })
	if !slices.EqualFunc(events, want, func(e summarize.Event, kind summarize.EventKind) bool { return e.Kind == kind }) {
		tr.tb.Fatalf("the events are %+v, want %q", events, want)
	}
	return events
}

var poseKinds = []summarize.EventKind{summarize.PoseLost, summarize.PoseBack, summarize.Relocalised}

func twoStops(o *summarize.Options) {
	o.Stops = []route.Stop{{ID: "1", Name: "entrance", X: -0.3, Placed: true}, {ID: "2", Name: "fossil hall", X: 2, Placed: true}}
}

func TestABlockageHasItsCauseLengthAndPlace(t *testing.T) {
	tr := newTrip(t, highCamera, exactPoses, twoStops)
	tr.move(2, 1.5, 0)
	if sentence := tr.last.Sentence.String(); !strings.HasPrefix(sentence, "Between stops 1 (entrance) and 2 (fossil hall), 50%") {
		t.Errorf("on the way, the sentence is %q", sentence)
	}
	visitor := sim.Column(1.9, 0, 0.4, 1.7)
	tr.with(visitor).move(1.5, 0, 0) // too short to be one
	tr.with().move(1, 0, 0)
	began := tr.now()
	tr.with(visitor).move(4, 0, 0)
	tr.with().move(1.5, 0, 0)

	kinds := []summarize.EventKind{summarize.Blocked, summarize.Unblocked}
	events := tr.eventsOf(kinds, kinds...)
	if e := events[0]; e.Time.Sub(began).Abs() > 300*time.Millisecond || e.Obstacle.Type != summarize.Object || e.Waypoint != "2" || math.Abs(e.Place.X-1.2) > 0.05 {
		t.Errorf("blocked is %+v, from %s", e, began)
	}
	if e := events[1]; math.Abs(e.Duration-4) > 0.4 || e.Place != events[0].Place {
		t.Errorf("unblocked is %+v", e)
	}
}

func TestABlockageEndsWhenTheRobotSetsOffOverWhatItCouldNotSeeGo(t *testing.T) {
	tr := newTrip(t, highCamera, exactPoses)
	tr.with(sim.Box(2.3, 0, 0.3, 0.3, 0.3)).move(3, 2, 0)
	tr.move(5, 0, 0)
	tr.with().move(6, 2.4, 0)
	kinds := []summarize.EventKind{summarize.Blocked, summarize.Unblocked}
	if e := tr.eventsOf(kinds, kinds...)[1]; e.Duration < 5 || e.Duration > 6 {
		t.Errorf("unblocked is %+v", e)
	}
	if e := tr.eventsOf([]summarize.EventKind{summarize.Cleared}, summarize.Cleared)[0]; math.Abs(e.Place.X-2.3) > 0.1 {
		t.Errorf("cleared is %+v", e)
	}
}

func TestPosesThatStopAreLost(t *testing.T) {
	for name, c := range map[string]struct {
		poses  sim.Poses
		metres float64 // driven in the silence
		lost   bool
	}{
		"odometry":                        {odometry, 0, true},
		"a steady localiser":              {exactPoses, 0, true},
		"a localiser on motion, standing": {sim.Poses{Map: true, Travel: 0.25, Turn: 0.2}, 0, false},
		"a localiser on motion, driving":  {sim.Poses{Map: true, Odom: true, Travel: 0.25, Turn: 0.2}, 2.5, true},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTrip(t, lowCamera, c.poses)
			tr.move(1, 0.6, 0)
			tr.move(1, 0, 0)
			tr.tell = func(report depth.Report) {
				if report.Pose = nil; c.metres > 0 {
					tr.Report(report)
				}
			}
			tr.move(4, c.metres, 0)
			tr.tell = nil
			if tr.move(1, 0.5, 0); !c.lost {
				tr.eventsOf(poseKinds)
			} else if back := tr.eventsOf(poseKinds, summarize.PoseLost, summarize.PoseBack)[1]; back.Duration < 4 || back.Duration > 5.8 {
				t.Errorf("lost for %.1f s", back.Duration)
			}
		})
	}
}

func TestAJumpOfTheMapPoseIsARelocalisation(t *testing.T) {
	tr := newTrip(t, lowCamera, sim.Poses{Map: true, Odom: true, Drift: 1})
	tr.move(1, 0.6, 0)
	tr.tell = func(report depth.Report) {
		report.Pose.Y += 0.8
		tr.Report(report)
	}
	tr.move(1, 0.6, 0)
	if jump := tr.eventsOf(poseKinds, summarize.Relocalised)[0].Jump; math.Abs(jump-0.8) > 0.05 {
		t.Errorf("the jump is %.2f m", jump)
	}
}

func TestDrivingOnWithoutFramesIsNoRelocalisation(t *testing.T) {
	for _, withOdometry := range []bool{false, true} {
		s := newSummarizer(t, func(*summarize.Options) {})
		tour, _ := sim.NewTour(sim.Options{Width: 256, Height: 144, Rate: 10})
		for tenth := range 600 {
			report, _ := tour.Next(t.Context())
			if withOdometry {
				report.Report.Odom = report.Report.Pose
			}
			if tenth%4 == 3 {
				s.Report(*report.Report)
			}
			if frame, _ := tour.Next(t.Context()); tenth%70 < 20 {
				summarise(t, s, frame.Frame)
			}
			if i := slices.IndexFunc(s.Events(), func(e summarize.Event) bool { return e.Kind == summarize.Relocalised }); i >= 0 {
				t.Errorf("after %d tenths, with odometry %t: a jump of %.1f m", tenth, withOdometry, s.Events()[i].Jump)
			}
		}
	}
}

func TestAStatusThatCountsIsNoFlood(t *testing.T) {
	s, start := newSummarizer(t, func(*summarize.Options) {}), time.Unix(1e9, 0)
	var told []string
	report := func(tenths int, status string) {
		s.Report(depth.Report{Time: start.Add(time.Duration(tenths) * time.Second / 10), Status: status})
		for _, event := range s.Events() {
			told = append(told, event.Text)
		}
	}
	for tenths := range 6000 {
		report(tenths, "moving, tick "+strconv.Itoa(tenths/2))
	}
	report(6000, "arrived")
	report(6030, "arrived")
	if len(told) > 410 || told[1] != "moving, tick 1" || told[len(told)-1] != "arrived" {
		t.Errorf("%d events in ten minutes, from %q to %q", len(told), told[:2], told[len(told)-1])
	}
}
