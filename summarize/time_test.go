package summarize_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func withAndWithoutPoses(t *testing.T, test func(*testing.T, *rig)) {
	for name, poses := range map[string]bool{"with poses": true, "without poses": false} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, testCamera(), mounted)
			r.poses = poses
			test(t, r)
		})
	}
}

func TestAStillSceneReadsTheSame(t *testing.T) {
	// The box stands at the slow distance, and the others between two figures.
	scene := append(sim.Table(2.2, 1.3, 0.8, 1, 0.75), sim.Box(1.5, 0, 0.3, 0.4, 0.5), sim.Column(2.45, -1, 0.4, 1.7))
	r := newRig(t, testCamera())
	var readings []string
	for range 100 {
		got := r.look(start, scene...)
		readings = append(readings, got.Sentence.String()+string(got.Decision))
	}
	if changes := slices.Compact(readings[10:]); len(changes) > 1 || len(r.events) != 0 || r.Frozen() {
		t.Errorf("it read %q, with the events %v", changes, r.events)
	}
}

func TestAVisitorComesAndGoes(t *testing.T) {
	withAndWithoutPoses(t, func(t *testing.T, r *rig) {
		r.look(start)
		wantAhead(t, r.look(start, sim.Column(0.7, 0.1, 0.4, 1.7)), 0.7, summarize.UntilObstacle)
		for range 5 {
			if got := r.look(start); len(got.Obstacles) > 0 || got.Decision != summarize.Proceed {
				t.Fatalf("after the visitor has gone: %s", got.Sentence)
			}
		}
		if want := []summarize.EventKind{summarize.Appeared, summarize.Cleared}; !slices.Equal(r.told(), want) {
			t.Errorf("the events are %v, want %v", r.events, want)
		}
	})
}

func TestAVisitorWhoWalksByLeavesNoTrace(t *testing.T) {
	withAndWithoutPoses(t, func(t *testing.T, r *rig) {
		for _, x := range []float64{0.4, 0.9, 2} {
			ids, moving := map[int]bool{}, false
			var got *summarize.Summary
			for y := -3.0; y < 3; y += 0.1 {
				for _, obstacle := range r.look(start, sim.Column(x, y, 0.4, 1.7)).Obstacles {
					ids[obstacle.ID], moving = true, moving || obstacle.Motion == summarize.Moving
				}
			}
			if got = r.look(start); len(ids) != 1 || !moving || len(got.Obstacles) > 0 {
				t.Errorf("at %g m: ids %v, moving %t, and then %s", x, ids, moving, got.Sentence)
			}
		}
	})
}

func TestAHiddenObstacleIsKeptWithItsAge(t *testing.T) {
	r, box := newRig(t, testCamera()), sim.Box(3, 1.2, 0.3, 0.3, 0.5)
	var id int
	for range 5 {
		id = r.look(start, box).Obstacles[0].ID
	}
	var hidden *summarize.Summary
	for range 10 {
		hidden = r.look(start, box, sim.Column(1.2, 0.55, 0.5, 1.7))
	}
	if got := hidden.Obstacles; len(got) != 2 || got[1].ID != id || !got[1].Remembered || got[1].Age != 1 {
		t.Errorf("behind the visitor: %+v", got)
	}
	if got := r.look(start, box).Obstacles; len(got) != 1 || got[0].ID != id || got[0].Remembered {
		t.Errorf("afterwards: %+v", got)
	}
}

func TestMotionAllowsForTheRobotsOwn(t *testing.T) {
	for _, interval := range []int{1, 5} { // frames between poses
		r := newRig(t, testCamera())
		for i := range 30 {
			step := 0.05 * float64(i)
			r.poses = i%interval == 0
			got := r.look(depth.Pose{X: step}, sim.Box(3.2, -0.9, 0.4, 0.4, 0.6), sim.Column(5-step, 0.6, 0.4, 1.7), sim.Wall(-2, 1.6, 8, 1.6))
			for _, o := range got.Obstacles {
				if visitor := o.Type == summarize.Object && o.Bearing > 0; !visitor && o.Motion != "" || visitor && i > 18 && o.Motion != summarize.Approaching {
					t.Fatalf("frame %d, with a pose every %d: %+v", i, interval, o)
				}
			}
		}
	}
}

func TestAChildNeverVanishesBySteppingCloser(t *testing.T) {
	for _, height := range []float64{0.3, 0.5, 1.1} {
		withAndWithoutPoses(t, func(t *testing.T, r *rig) {
			for i := range 80 {
				x := max(2-0.04*float64(i), 0.03)
				got := r.look(start, sim.Column(x, 0, 0.25, height))
				if got.Ahead.Free > max(x+0.15, 0.75) || x < 1.3 && got.Decision == summarize.Proceed || strings.Contains(got.Sentence.String(), "lear") {
					t.Fatalf("%g m tall at %.2f m: %s %s", height, x, got.Sentence, got.Decision)
				}
			}
			// One who is too tall to hide under the view is known to have gone once the rays pass.
			if got := r.look(start); (got.Ahead.Free > 1) != (height > 1) {
				t.Errorf("%g m tall, and gone: %s", height, got.Sentence)
			}
		})
	}
}

// bag is low enough to pass under the test camera's view, whose floor begins at 0.7 m.
var bag = sim.Box(1.5, 0, 0.2, 0.3, 0.15)

// driveUpToBag stops with the bag 0.2 m ahead and out of sight.
func driveUpToBag(t *testing.T, r *rig, things ...sim.Thing) (depth.Pose, *summarize.Summary) {
	t.Helper()
	var got *summarize.Summary
	var pose depth.Pose
	for i := range 27 {
		pose.X = 0.05 * float64(i)
		if got = r.look(pose, append(things, bag)...); got.Ahead.Free > max(1.6-pose.X, 0.75) {
			t.Fatalf("with the bag at %.2f m: %s", 1.5-pose.X, got.Sentence)
		}
	}
	return pose, got
}

func TestWhatPassesIntoTheBlindStretchIsRemembered(t *testing.T) {
	withAndWithoutPoses(t, func(t *testing.T, r *rig) {
		pose, got := driveUpToBag(t, r)
		if o := ahead(t, got); !o.Remembered || o.Age == 0 || o.Type != summarize.Low || r.poses && !near(got.Ahead.Free, 0.2, 0.1) {
			t.Errorf("got %+v and %+v", got.Ahead, o)
		}
		r.now = r.now.Add(time.Hour)
		for range 5 {
			got = r.look(pose, bag, sim.Column(3, 0.8, 0.4, 1.7))
		}
		if got.Ahead.Until != summarize.UntilUnknown || ahead(t, got).Age < 3600 || !strings.HasPrefix(string(got.Decision), "turn") {
			t.Errorf("an hour later: %+v", got)
		}

		r.Report(depth.Report{ClearBlind: true, ByAgent: true})
		if got = r.look(pose); got.Ahead.Free > 1 {
			t.Errorf("the agent cleared it: %s", got.Sentence)
		}
		r.Report(depth.Report{ClearBlind: true})
		if events := r.Events(); len(events) != 1 || events[0].Kind != summarize.Cleared {
			t.Errorf("clearing gives the events %v", events)
		}
		wantAhead(t, r.look(pose), 6, summarize.UntilRange)
	})
}

func TestMemoryIsLetGo(t *testing.T) {
	backdrop := things(sim.Wall(4.5, -7, 4.5, 7))
	for name, leave := range map[string]func(*rig, depth.Pose, float64) *summarize.Summary{
		"turning": func(r *rig, pose depth.Pose, share float64) *summarize.Summary {
			pose.Theta = 1.5 * share // about the middle of a robot 0.6 m long
			pose.X, pose.Y = pose.X-0.3+0.3*math.Cos(pose.Theta), 0.3*math.Sin(pose.Theta)
			return r.look(pose, backdrop[0], bag)
		},
		"backing away from a place that is now empty": func(r *rig, pose depth.Pose, share float64) *summarize.Summary {
			pose.X -= share
			return r.look(pose, backdrop...)
		},
		"backing away": func(r *rig, pose depth.Pose, share float64) *summarize.Summary {
			pose.X -= 1.5 * share
			return r.look(pose, backdrop[0], bag)
		},
		"seeing it leave": func(r *rig, pose depth.Pose, share float64) *summarize.Summary {
			return r.look(pose, backdrop[0], sim.Box(1.5+1.6*share, 0, 0.2, 0.3, 0.15))
		},
	} {
		t.Run(name, func(t *testing.T) {
			withAndWithoutPoses(t, func(t *testing.T, r *rig) {
				pose, got := driveUpToBag(t, r, backdrop...)
				for i := range 30 {
					got = leave(r, pose, float64(i+1)/30)
				}
				if got.Ahead.Free < 1.5 || got.Decision != summarize.Proceed {
					t.Errorf("afterwards: %s %s", got.Sentence, got.Decision)
				}
			})
		})
	}
}

func TestAPasserByDoesNotClearTheBlindStretch(t *testing.T) {
	withAndWithoutPoses(t, func(t *testing.T, r *rig) {
		wall := sim.Wall(4.5, -7, 4.5, 7)
		pose, _ := driveUpToBag(t, r, wall)
		for y := -2.0; y < 2; y += 0.1 {
			if got := r.look(pose, wall, bag, sim.Column(2.1, y, 0.45, 1.7)); got.Ahead.Free > 0.75 {
				t.Fatalf("with the visitor at %.1f m: %s", y, got.Sentence)
			}
		}
	})
}

func TestADropIsRememberedUnderTheCamera(t *testing.T) {
	withAndWithoutPoses(t, func(t *testing.T, r *rig) {
		for x := 0.0; x < 2.3; x += 0.05 {
			got := r.look(depth.Pose{X: x}, sim.StepDown(2.4, 0.17))
			if got.Ahead.Until != summarize.UntilDrop || got.Ahead.Free > max(2.55-x, 0.8) || got.Ahead.Free < 2.1-x ||
				x > 1.9 && !ahead(t, got).Remembered {
				t.Fatalf("with the edge at %.2f m: %s %+v", 2.4-x, got.Sentence, got.Floor)
			}
		}
	})
}

func TestAFrozenCameraIsNeverClear(t *testing.T) {
	r := newRig(t, testCamera(), mounted)
	frame := r.renderer.Render(sim.Room{}, start).Clone()
	var got *summarize.Summary
	for i := range 12 {
		r.Report(depth.Report{Pose: &depth.Pose{X: 0.05 * float64(i)}})
		if got = r.show(frame); r.Frozen() != (i >= 10) {
			t.Fatalf("after %d repeats, frozen is %t", i, r.Frozen())
		}
	}
	wantAhead(t, got, 0, summarize.UntilUnknown)
	if got.Decision != summarize.Stop || !strings.Contains(got.Sentence.String(), "frozen") {
		t.Errorf("frozen: %s %s", got.Sentence, got.Decision)
	}
	if got = r.look(start); r.Frozen() || got.Decision != summarize.Proceed {
		t.Errorf("with a good frame again: %s", got.Sentence)
	}
}
