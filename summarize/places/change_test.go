package places_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
)

var crate, bin = sim.Box(4, -1, 0.4, 0.4, 0.5), sim.Column(5.5, 1, 0.35, 0.6)

func TestChangesOutlastARestartAndAreNet(t *testing.T) {
	r := newRobot(t, onMap, hall(crate)...)
	r.drive(5)
	firstLap := r.now()
	r.wantChanges()

	r.restart(hall(bin)...)
	secondLap := r.now()
	r.drive(5)
	for _, c := range r.wantChanges(change{summarize.Cleared, crate}, change{summarize.Appeared, bin}) {
		if c.After.After(firstLap) || firstLap.Sub(c.After) > 15*time.Second || c.Before.Before(secondLap) || !near(c.Width, 0.4, 0.25) || !near(c.Height, 0.55, 0.15) {
			t.Errorf("got %+v, with laps that end at %s and begin at %s", c, firstLap, secondLap)
		}
	}
	if len(r.events) != 2 {
		t.Errorf("the events are %+v", r.events)
	}

	r.restart(hall(crate)...)
	thirdLap := r.now()
	r.drive(5)
	if r.wantChanges(); len(r.Changes(thirdLap)) != 2 {
		t.Errorf("since the second lap, the changes are %+v", r.Changes(thirdLap))
	}
}

func TestALocaliserThatIsOutIsAligned(t *testing.T) {
	r := newRobot(t, onMap, hall(crate, bin)...)
	r.drive(6)
	r.restart(hall(crate, bin)...)
	r.alter = func(report *depth.Report) {
		report.Pose.Y, report.Pose.Theta = report.Pose.Y+0.22, report.Pose.Theta+0.04
	}
	r.drive(6)
	if r.wantChanges(); len(r.Index().Sheets) != 1 {
		t.Errorf("the sheets are %+v", r.Index().Sheets)
	}
}

func TestWhatIsSeenForTheFirstTimeIsNoChange(t *testing.T) {
	r := newRobot(t, onMap, hall()...)
	r.drive(1)
	r.restart(hall(sim.Box(8, 1, 0.5, 0.5, 0.5))...)
	r.drive(6)
	r.wantChanges()
}

func TestChangesAreFoundWithoutMapPoses(t *testing.T) {
	for name, poses := range map[string]sim.Poses{"odometry": odometry, "none": {}} {
		t.Run(name, func(t *testing.T) {
			r := newRobot(t, poses, hall(crate)...)
			r.drive(1.5)
			r.wait(1.5)
			r.turn(100)
			r.things = hall(sim.Box(4.2, 0.9, 0.4, 0.4, 0.5))
			r.turn(-100)
			r.wait(3)
			if len(r.events) != 2 || r.events[0].Kind == r.events[1].Kind || r.events[0].Place.Frame != r.last.Pose.Frame {
				t.Errorf("the events are %+v", r.events)
			}
			if batch := r.Unsaved(places.Touched); len(batch.Tiles) > 0 {
				t.Errorf("%d tiles are saved, whose coordinates will not hold", len(batch.Tiles))
			}
		})
	}
}

func TestDriftingOdometryMakesNoChanges(t *testing.T) {
	r := newRobot(t, sim.Poses{Odom: true, Drift: 1.5}, hall(crate, bin)...)
	for range 3 {
		r.drive(4)
		r.turn(180)
	}
	r.wantChanges()
}

func TestThoseWhoWalkByAreNotKept(t *testing.T) {
	r := newRobot(t, onMap, hall()...)
	r.walkers = []sim.Walker{
		{Height: 1.7, Speed: 0.8, Path: []sim.Point{{X: 9, Y: 0.9}, {X: 3, Y: 0.6}, {X: -1, Y: 0.8}}},
		{Height: 1.2, Speed: 0.6, Path: []sim.Point{{X: 1, Y: -1.5}, {X: 3, Y: -0.5}, {X: 11, Y: -0.5}}},
	}
	for range 24 {
		r.wait(0.5)
		for x := 1.0; x < 4; x += places.CellSize {
			for y := -1.5; y < 1; y += places.CellSize {
				if r.frames%20 == 0 && r.kindAt(x, y) == places.Solid {
					t.Fatalf("after %d frames something is kept at %.1f, %.1f", r.frames, x, y)
				}
			}
		}
	}
	r.wantChanges()
}

func TestSomeoneWhoStandsIsNeitherFloorNorAChange(t *testing.T) {
	r := newRobot(t, onMap, hall()...)
	r.drive(3)
	r.restart(hall(sim.Person(depth.Pose{X: 4, Y: -1, Theta: math.Pi}, 1.7)...)...)
	r.drive(2)
	r.wait(3)
	r.wantChanges()
	if kinds := []places.Kind{r.kindAt(3.85, -1), r.kindAt(3.95, -1)}; !slices.Contains(kinds, places.Unknown) || slices.Contains(kinds, places.Solid) {
		t.Errorf("where they stand, the map shows %v", kinds)
	}
}

func TestAChangeIsNotToldAgainWhenItEndsTheWay(t *testing.T) {
	r := newRobot(t, onMap, hall()...)
	r.drive(3)
	r.restart(hall(sim.Box(2.6, -0.9, 0.4, 0.4, 0.5))...)
	r.wait(2)
	r.turn(-20)
	if r.wait(3); r.count(summarize.Appeared) != 1 {
		t.Errorf("the events are %+v", r.told)
	}
}

func TestEveryVisitorOfTheTourAppearsAndClears(t *testing.T) {
	r := newRobot(t, onMap)
	r.options.Mount = summarize.Mount{}
	r.start()
	tour, _ := sim.NewTour(sim.Options{Width: 256, Height: 144, Rate: 5, Loop: true, Incidents: true})
	for range 2 * 5 * 180 {
		reading, _ := tour.Next(t.Context())
		if reading.Report != nil {
			r.summarizer.Report(*reading.Report)
		} else {
			r.see(reading.Frame)
		}
	}
	// In three laps a visitor steps in four times, and a crate is moved.
	if r.count(summarize.Appeared) != 5 || r.count(summarize.Cleared) != 5 {
		t.Errorf("%d appeared and %d cleared", r.count(summarize.Appeared), r.count(summarize.Cleared))
	}
}

func TestALidarThatSeesOverAThingDoesNotClearIt(t *testing.T) {
	low := sim.Box(2, -0.9, 0.5, 0.5, 0.3)
	r := newRobot(t, onMap, hall(low)...)
	r.options.Sensors = map[string]summarize.Sensor{"lidar": {Mount: summarize.Mount{Height: 0.6}}}
	r.start()
	r.lidar = sim.NewScanner(sim.NewLidar(sim.Mount{Height: 0.6}), 1)
	r.wait(2)
	r.restart(hall(low)...)
	r.base.Theta = math.Pi
	r.wait(3)
	r.turn(180)
	r.wait(2)
	r.wantChanges()
}

// upstairs has walls where the hall has floor.
func upstairs() []sim.Thing {
	return append(sim.Walls(-3, -1, 9, 1.1), sim.Box(7.5, 0.8, 0.4, 0.4, 1))
}

func TestAnotherStoreyIsNoticed(t *testing.T) {
	r := newRobot(t, onMap, hall(crate)...)
	r.drive(6)
	r.restart(upstairs()...)
	r.wait(1)
	r.way(5, -1.6, places.NotKnown) // the hall's floor is behind a wall here, and the way round is not known
	r.drive(6)
	if r.wantChanges(); len(r.Index().Sheets) != 2 || r.kindAt(4, 1.7) == places.Free {
		t.Fatalf("the sheets are %+v, and behind the wall is %v", r.Index().Sheets, r.kindAt(4, 1.7))
	}
	r.restart(hall()...)
	r.drive(5)
	if got := r.wantChanges(change{summarize.Cleared, crate}); got[0].Elsewhere || len(r.Index().Sheets) != 2 {
		t.Errorf("back in the hall, the sheets are %+v, and the changes %+v", r.Index().Sheets, got)
	}
	r.restart(upstairs()...)
	r.drive(2)
	if got := r.wantChanges(change{summarize.Cleared, crate}); !got[0].Elsewhere {
		t.Errorf("upstairs again, the changes are %+v", got)
	}
}

// storey is a corridor with a box every 2.5 m, on alternate sides.
func storey(first float64) []sim.Thing {
	things := sim.Walls(-2, -2.2, 26, 2.2)
	for i := range 8 {
		things = append(things, sim.Box(3+2.5*float64(i), first*math.Pow(-1, float64(i)), 0.5, 0.5, 0.6))
	}
	return things
}

// The robot takes the lift at the origin, so its pose never leaps.
func TestAStoreyWithTheSameWallsIsNoticed(t *testing.T) {
	r := newRobot(t, onMap)
	tour := func(things []sim.Thing, halfway func()) (changes int) {
		r.things, r.told = things, nil
		r.drive(8)
		halfway()
		r.drive(14)
		r.turn(180)
		r.drive(22)
		r.turn(180)
		if r.wantChanges(); r.kindAt(3.05, -things[4].Y) != places.Free || r.kindAt(3.05, things[4].Y) == places.Free {
			t.Errorf("the first box's place is %v, and the floor across from it %v", r.kindAt(3.05, things[4].Y), r.kindAt(3.05, -things[4].Y))
		}
		return r.count(summarize.Appeared) + r.count(summarize.Cleared)
	}
	tour(storey(1.2), func() {})
	// Downstairs, the floor at the goal is free. Here a box stands on it.
	if changes := tour(storey(-1.2), func() { r.way(20.7, 1.2, places.NotKnown) }); changes > 11 || r.count(summarize.OtherMap) != 1 {
		t.Errorf("upstairs, the events are %+v", r.told)
	}
	for _, side := range []float64{1.2, -1.2} {
		if changes := tour(storey(side), func() { r.way(20.7, side, places.Open) }); changes > 1 || r.count(summarize.OtherMap) != 1 {
			t.Errorf("on a storey that is known, the events are %+v", r.told)
		}
	}
	if len(r.Index().Sheets) != 2 {
		t.Errorf("the sheets are %+v", r.Index().Sheets)
	}
}

func TestADeliveryIsNoOtherStorey(t *testing.T) {
	r := newRobot(t, onMap, storey(1.2)[:4]...)
	r.drive(22)
	r.restart(append(storey(1.2), storey(-1.2)[4:8]...)...)
	if r.drive(22); len(r.Changes(time.Time{})) != 12 {
		t.Errorf("the changes are %+v", r.Changes(time.Time{}))
	}
}

func TestANewLocalisationMapIsNoticed(t *testing.T) {
	r := newRobot(t, onMap, hall(crate, bin)...)
	r.drive(7)
	r.restart(hall(crate, bin)...)
	r.alter = func(report *depth.Report) {
		at := sim.Place(depth.Pose{X: 1, Y: -1.2, Theta: 0.3}, sim.Thing{X: report.Pose.X, Y: report.Pose.Y})[0]
		*report.Pose = depth.Pose{X: at.X, Y: at.Y, Theta: report.Pose.Theta + 0.3}
	}
	r.drive(7)
	if r.wantChanges(); len(r.Index().Sheets) != 2 {
		t.Errorf("the sheets are %+v", r.Index().Sheets)
	}
}

// Most of the corridor then lies where the sheet has nothing to contradict it.
func TestANewMapLeavesTheOldSheetAsItWas(t *testing.T) {
	r := newRobot(t, onMap, append(sim.Walls(-2.5, -3, 14, 3), sim.Box(4, 1.85, 5, 2.3, 2.5), sim.Box(4, -1.85, 5, 2.3, 2.5))...)
	lap := func() {
		for range 2 {
			r.drive(11)
			r.turn(180)
		}
	}
	lap()
	r.alter = func(report *depth.Report) {
		at := sim.Place(depth.Pose{X: 1.5, Y: 2, Theta: 0.44}, sim.Thing{X: report.Pose.X, Y: report.Pose.Y})[0]
		*report.Pose = depth.Pose{X: at.X, Y: at.Y, Theta: report.Pose.Theta + 0.44}
	}
	lap()
	r.alter = nil
	r.drive(2)
	if r.wantChanges(); r.count(summarize.OtherMap) != 2 || r.kindAt(11, 0) != places.Free || r.kindAt(8.7, 5.4) != places.Unknown {
		t.Errorf("after %d moves, the far hall is %v, and outside the walls is %v", r.count(summarize.OtherMap), r.kindAt(11, 0), r.kindAt(8.7, 5.4))
	}
}

func TestAPoseThatWasWrongForAWhileLeavesNoChange(t *testing.T) {
	r := newRobot(t, onMap, hall(crate, bin)...)
	r.drive(10)
	r.restart(hall(crate, bin)...)
	r.wait(1)
	r.alter = func(report *depth.Report) { report.Pose.X -= 1.2 }
	if r.drive(5); len(r.events) == 0 {
		t.Fatal("the wrong pose went unnoticed")
	}
	r.alter = nil
	r.drive(1)
	r.wantChanges()
}

func TestAChangeOutlastsARideToAnotherStorey(t *testing.T) {
	r := newRobot(t, onMap, upstairs()...)
	r.drive(6)
	r.restart(storey(1.2)...)
	r.drive(22)
	r.restart(append(storey(1.2), crate)...)
	r.drive(22)
	r.turn(180)
	r.drive(22)
	r.turn(180)
	r.things = upstairs()
	r.drive(6)
	if got := r.wantChanges(change{summarize.Appeared, crate}); !got[0].Elsewhere {
		t.Errorf("upstairs, the changes are %+v", got)
	}
}

// The walls beside the way still fit, so the furniture seems to have moved until the wall at the end is seen.
func TestAMapThatIsShiftedAlongTheHallIsNoticed(t *testing.T) {
	r := newRobot(t, onMap, hall(crate, bin)...)
	r.drive(10)
	r.restart(hall(crate, bin)...)
	r.alter = func(report *depth.Report) { report.Pose.X -= 1.2 }
	r.drive(10.5)
	if r.wantChanges(); len(r.events) == 0 || len(r.Index().Sheets) != 2 {
		t.Errorf("after %d events the sheets are %+v", len(r.events), r.Index().Sheets)
	}
}

func TestARearrangedHallIsNoOtherMap(t *testing.T) {
	var before, after []sim.Thing
	var want []change
	for i := range 4 {
		x := 3 + 2*float64(i)
		before, after = append(before, sim.Box(x, 1.2, 0.4, 0.4, 0.5)), append(after, sim.Box(x, -1.2, 0.4, 0.4, 0.5))
		want = append(want, change{summarize.Cleared, before[i]}, change{summarize.Appeared, after[i]})
	}
	r := newRobot(t, onMap, append(sim.Walls(-2, -2.2, 12, 2.2), before...)...)
	r.drive(10)
	r.restart(append(sim.Walls(-2, -2.2, 12, 2.2), after...)...)
	r.drive(10)
	r.wantChanges(want...)
}

func TestABoxAgainstAWallIsAChange(t *testing.T) {
	box := sim.Box(4, 2, 0.4, 0.4, 0.4)
	r := newRobot(t, onMap, hall()...)
	r.drive(5)
	r.restart(hall(box)...)
	r.drive(5)
	r.wantChanges(change{summarize.Appeared, box})
	r.restart(hall()...)
	r.drive(5)
	r.wantChanges()
}

// Floor on which a thing has stood is trusted again, once that is known to have gone.
func TestAThingThatComesAndGoesIsFoundEachTime(t *testing.T) {
	r := newRobot(t, onMap, hall()...)
	r.drive(3)
	for range 2 {
		r.restart(hall(crate)...)
		r.drive(3)
		r.wantChanges(change{summarize.Appeared, crate})
		r.restart(hall()...)
		r.drive(3)
		r.wantChanges()
	}
}

func TestNamedMapsAreKeptApartHoweverAlike(t *testing.T) {
	r := newRobot(t, onMap)
	for _, storey := range []struct {
		name   string
		things []sim.Thing
	}{{"ground", hall(crate)}, {"first", hall(bin)}, {"ground", hall(crate)}} {
		r.restart(storey.things...)
		r.alter = func(report *depth.Report) { report.Map = storey.name }
		r.drive(4)
	}
	if r.wantChanges(); len(r.Index().Sheets) != 2 {
		t.Errorf("the sheets are %+v", r.Index().Sheets)
	}
}

func TestALeapOfThePoseIsNoChange(t *testing.T) {
	for name, after := range map[string]func(*robot){
		"standing": func(r *robot) { r.wait(22) },
		"driving":  func(r *robot) { r.drive(7) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRobot(t, onMap, hall(crate, bin)...)
			r.drive(2)
			r.wait(1)
			r.alter = func(report *depth.Report) {
				report.Pose.Y, report.Pose.Theta = report.Pose.Y+0.5, report.Pose.Theta+0.17
			}
			after(r)
			r.wantChanges()
		})
	}
}

func TestForgetEmptiesTheMap(t *testing.T) {
	r := newRobot(t, onMap, hall(crate)...)
	r.drive(3)
	r.restart(hall()...)
	r.Forget()
	if _, err := r.Raster(places.Crop{}); err == nil {
		t.Error("there are places still")
	}
	r.drive(3)
	r.wantChanges()
}

func TestFurnitureThatFillsABareViewIsNoOtherMap(t *testing.T) {
	hall := append(sim.Walls(-2, -9, 20, 9), sim.Box(2.5, 1.5, 0.6, 0.6, 0.6), sim.Box(2.5, -1.5, 0.6, 0.6, 0.6))
	r := newRobot(t, onMap, hall...)
	r.drive(14)
	r.restart(append(hall, sim.Box(9, 1.2, 0.8, 0.8, 0.5), sim.Box(10.5, -1.2, 0.8, 0.8, 0.5))...)
	r.drive(14)
	if changes := r.Changes(time.Time{}); len(changes) != 2 || slices.ContainsFunc(r.told, func(e summarize.Event) bool { return e.Kind == summarize.OtherMap }) {
		t.Errorf("the changes are %+v, after the events %+v", changes, r.told)
	}
}

// From afar, its foot is floor.
func TestComingUpToASteepSlopeIsNoChange(t *testing.T) {
	r := newRobot(t, onMap, append(sim.Walls(-3, -3, 8, 3), sim.Ramp(4, 0, 4, 6, 0, 0.7))...)
	for range 2 {
		r.drive(1.3)
		r.wait(6)
		r.drive(1.3)
		r.wait(6)
		if r.kindAt(4.02, 0) == places.Free && r.kindAt(3.97, 0) == places.Free && r.kindAt(4.07, 0) == places.Free {
			t.Error("its foot is free")
		}
		r.drive(-2.6)
		r.wait(6)
	}
	r.wantChanges()
	if told := r.count(summarize.Appeared) + r.count(summarize.Cleared); told != 0 {
		t.Errorf("it told of %+v", r.told)
	}
}
