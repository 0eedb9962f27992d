package summarize_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func TestAWalkerWhoIsFollowedLeavesNoTrail(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		tr := newTrip(t, mount, odometry)
		tr.walkers = []sim.Walker{walking(0.7, sim.Point{X: 1.4}, sim.Point{X: 7})}
		tr.neverUnderstates()
		tr.always("to slow down for the walker", func(got *summarize.Summary) bool {
			return got.Decision == summarize.SlowDown && got.Ahead.Free < tr.free()+0.28
		})
		if o := ahead(t, tr.drive(3.5)); o.Motion != summarize.Moving || !near(o.Speed, 0.7, 0.25) {
			t.Errorf("the walker is %+v", o)
		}
	})
}

func TestAPasserByDoesNotBlockAParkedRobot(t *testing.T) {
	for name, poses := range map[string]sim.Poses{"odometry": odometry, "none": {}} {
		t.Run(name, func(t *testing.T) {
			withBothCameras(t, func(t *testing.T, mount sim.Mount) {
				tr := newTrip(t, mount, poses)
				tr.walkers = []sim.Walker{walking(1.2, sim.Point{X: 0.7, Y: 1.5}, sim.Point{X: 0.7, Y: -2.5})}
				if got := tr.wait(1.3); got.Ahead.Free > 0.7 {
					t.Errorf("with someone ahead: %s", got.Sentence)
				}
				wantClear(t, tr.wait(1.2))
			})
		})
	}
}

// parkedAmongPassers returns a robot that three people will cross close before, within 8 s.
func parkedAmongPassers(tb testing.TB, mount sim.Mount, poses sim.Poses, seed uint64) *trip {
	random, tr := rand.New(rand.NewPCG(seed, 1)), newTrip(tb, mount, poses)
	between := func(low, high float64) float64 { return math.Round((low+(high-low)*random.Float64())*100) / 100 }
	tr.renderer.Reset(tr.camera, seed)
	for range 3 {
		speed, side, x := between(0.7, 1.4), float64(1-2*random.IntN(2)), between(0.45, 1.3)
		from := sim.Point{X: x, Y: side * (1.5 + speed*between(0.5, 3))}
		tr.walkers = append(tr.walkers, walking(speed, from, sim.Point{X: x + between(-0.1, 0.4), Y: -side * 3.2}))
	}
	return tr
}

func TestPassersByLeaveNoFootAtTheRimOfTheView(t *testing.T) {
	for _, seed := range []uint64{114, 222, 252} {
		wantClear(t, parkedAmongPassers(t, lowCamera, odometry, seed).wait(8))
	}
}

func TestAPoseThatTremblesHidesNoPasserBysMotion(t *testing.T) {
	wantClear(t, parkedAmongPassers(t, lowCamera, sim.Poses{}, 76).wait(10))
}

func TestWhatComesBeforeAParkedRobotGoesAgain(t *testing.T) {
	for _, seed := range []uint64{196, 278} {
		wantClear(t, parkedAmongPassers(t, lowCamera, sim.Poses{}, seed).wait(8))
	}
}

func TestAParkedRobotKeepsItsKeyViewWhileThatIsHidden(t *testing.T) {
	if at := parkedAmongPassers(t, highCamera, sim.Poses{}, 13).wait(8).Pose; math.Hypot(at.X, at.Y) > 0.15 {
		t.Errorf("it seems to have come to %+v", at)
	}
}

func TestPassersByDoNotMoveAParkedRobotWithoutPoses(t *testing.T) {
	const runs = 20
	drift := 0.0
	for seed := range uint64(runs) {
		at := parkedAmongPassers(t, lowCamera, sim.Poses{}, seed).wait(8).Pose
		drift += math.Hypot(at.X, at.Y) / runs
	}
	if drift > 0.08 {
		t.Errorf("it seems to have come %.2f m, on average", drift)
	}
}

func TestSomeoneWhoCrossesMovesThoughTheRobotsWayIsInDoubt(t *testing.T) {
	tr := newTrip(t, highCamera, sim.Poses{})
	tr.walls, tr.walkers = nil, []sim.Walker{walking(0.6, sim.Point{X: 2.5, Y: 1}, sim.Point{X: 2.5, Y: -3})}
	if got := tr.wait(2.5).Obstacles; len(got) != 1 || got[0].Motion != summarize.Moving {
		t.Errorf("got %+v", got)
	}
}

func TestAWalkerKeepsAnIDAndHasASpeed(t *testing.T) {
	tr := newTrip(t, highCamera, odometry)
	tr.walkers = []sim.Walker{walking(0.9, sim.Point{X: 3, Y: 1.8}, sim.Point{X: 3, Y: -3})}
	first := tr.wait(1.2).Obstacles[0]
	tr.always("the same walker", func(got *summarize.Summary) bool {
		o := got.Obstacles[0]
		return o.ID == first.ID && o.Motion == summarize.Moving && near(o.Speed, 0.9, 0.25)
	})
	tr.wait(2)
}

func TestPeopleAreCountedApartAndAreNoWall(t *testing.T) {
	for _, sides := range [][]float64{{0}, {-0.3, 0.3}, {-0.55, 0, 0.55}, {-1, 0, 1}} {
		tr := newTrip(t, highCamera, exactPoses)
		for _, y := range sides {
			tr.things = append(tr.things, standing(2.5, y)...)
		}
		if got := tr.wait(0.5); people(got) != len(sides) {
			t.Errorf("people at %v: %s %+v", sides, got.Sentence, got.Obstacles)
		}
	}
}

func TestFurnitureIsNotPersonSized(t *testing.T) {
	for name, things := range map[string][]sim.Thing{
		"table": sim.Table(2.5, 0, 0.8, 1.2, 0.75), "post": {sim.Column(2.5, 0, 0.05, 1)}, "crate": {sim.Box(2.5, 0, 0.5, 0.5, 0.5)}, "cabinet": {sim.Box(2.5, 0, 0.4, 0.7, 1)}, "cupboard": {sim.Box(2.5, 0, 0.5, 1.6, 1.8)},
	} {
		if got := newTrip(t, highCamera, exactPoses).with(things...).wait(0.5); people(got) > 0 {
			t.Errorf("%s: %+v", name, got.Obstacles)
		}
	}
}

func TestNoPartOfAShelfIsPersonSized(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		for _, shelf := range []sim.Thing{sim.Box(3, 1, 2.5, 0.5, 1.5), sim.Box(3, 0.8, 2, 0.45, 1.4).Turned(-10), sim.Box(3, 0.5, 2, 0.5, 1.6).Turned(-30)} {
			if got := newTrip(t, mount, exactPoses).with(shelf).wait(0.5); people(got) > 0 {
				t.Errorf("%v: %+v", shelf, got.Obstacles)
			}
		}
	})
}

func TestSomeoneByAWallOrInADoorwayIsPersonSized(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		for _, wall := range [][]sim.Thing{{sim.Wall(3, -3, 3, 3)}, sim.Doorway(2.5, 0, 1.2, 2, 3)} {
			if got := newTrip(t, mount, exactPoses).with(append(standing(2.5, 0), wall...)...).wait(0.5); people(got) != 1 {
				t.Errorf("%v: %+v", wall, got.Obstacles)
			}
		}
	})
}

func TestACrowdLeavesNoGhosts(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		tr := newTrip(t, mount, odometry)
		for i := range 6 {
			x, side := 1.5+0.6*float64(i), float64(1-i%2*2)
			walker := walking(0.8+0.1*float64(i), sim.Point{X: x, Y: 2.5 * side}, sim.Point{X: x + 0.3, Y: -3 * side})
			walker.Start = 0.4 * float64(i%3)
			tr.walkers = append(tr.walkers, walker)
		}
		haunted := 0
		tr.watch = func(got *summarize.Summary) {
			if slices.ContainsFunc(got.Obstacles, func(o summarize.Obstacle) bool { return !tr.isReal(o) }) {
				haunted++
			}
		}
		if wantClear(t, tr.wait(7)); haunted > 1 {
			t.Errorf("%d of %d frames list something that is not there", haunted, tr.frames)
		}
	})
}

func TestSomeoneWhoStopsBesideTheRobotIsRemembered(t *testing.T) {
	tr := newTrip(t, highCamera, odometry)
	tr.walkers = []sim.Walker{walking(0.9, sim.Point{X: 2.6, Y: 0.7}, sim.Point{X: 1, Y: 0.7})}
	tr.move(2.4, 1.3, 0)
	if got := tr.wait(1).Around.Left; got.Until != summarize.UntilObstacle || got.Free > 0.4 {
		t.Errorf("on the left: %+v", got)
	}
}

func TestAWallThatIsSeenFromTheSideIsNoRowOfPeople(t *testing.T) {
	tr := newTrip(t, highCamera, odometry)
	tr.walls = sim.Walls(-2.5, -3, 8, 3)
	tr.always("nobody", func(got *summarize.Summary) bool { return people(got) == 0 })
	tr.drive(4.5)
}
