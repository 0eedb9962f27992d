package sim

import (
	"errors"
	"io"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

func TestTourVisitsEveryStopAndHitsNothing(t *testing.T) {
	start := time.Unix(1e9, 0)
	tour, err := NewTour(Options{Width: 64, Height: 36, Rate: 10, Start: start})
	if err != nil {
		t.Fatal(err)
	}
	var visited []Stop
	for {
		reading, err := tour.Next(t.Context())
		if errors.Is(err, io.EOF) {
			break
		}
		report := *reading.Report
		reading, _ = tour.Next(t.Context())
		if err := errors.Join(report.Validate(), reading.Frame.Validate()); err != nil || !reading.Frame.Time.Equal(report.Time) {
			t.Fatalf("a frame of %v follows a report of %v: %v", reading.Frame.Time, report.Time, err)
		}
		if hit := slices.IndexFunc(tour.room.Things, func(thing Thing) bool { return thing.Touches(tourBody.FrontAt(*report.Pose), tourBody) }); hit >= 0 {
			t.Fatalf("the robot hits thing %d at %+v", hit, *report.Pose)
		}
		if stop := Stops()[min(len(visited), 4)]; len(visited) < 5 && report.Waypoint == depth.Waypoint(stop.ID) {
			visited = append(visited, Stop{stop.ID, stop.Name, report.Pose.X, report.Pose.Y})
		}
		free, _ := tour.room.Free(tourBody.FrontAt(*report.Pose), tourBody)
		if moment := report.Time.Sub(start); moment == VisitorAside || moment == VisitorAhead {
			if report.Waypoint != "3" || report.Status != "arrived" || (math.Abs(free-0.8) < 0.01) != (moment == VisitorAhead) {
				t.Errorf("after %v: %.2f m are free, and the report is %+v", moment, free, report)
			}
		}
	}
	if !slices.Equal(visited, Stops()) {
		t.Errorf("visited %v, want %v", visited, Stops())
	}
}

func TestLoopingTourRunsOnWithoutAJump(t *testing.T) {
	tour, err := NewTour(Options{Width: 32, Height: 32, Rate: 2, Loop: true})
	if err != nil {
		t.Fatal(err)
	}
	last := depth.Report{Pose: new(depth.Pose)}
	for range 600 {
		reading, err := tour.Next(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if now := reading.Report; now != nil {
			moved := math.Hypot(now.Pose.X-last.Pose.X, now.Pose.Y-last.Pose.Y)
			if turned := math.Remainder(now.Pose.Theta-last.Pose.Theta, 2*math.Pi); moved+math.Abs(turned) > 0.5 || !now.Time.After(last.Time) {
				t.Fatalf("from %+v at %v to %+v at %v", *last.Pose, last.Time, *now.Pose, now.Time)
			}
			last = *now
		}
	}
}

func TestImpossibleOptionsAreRefused(t *testing.T) {
	for _, options := range []Options{{Rate: 15}, {Width: 9000, Height: 240, Rate: 15}, {Width: 8, Height: 8, Rate: 15}, {Width: 424, Height: 240, Rate: math.NaN()}} {
		if _, err := NewTour(options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}
