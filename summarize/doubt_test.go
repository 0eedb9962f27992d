package summarize_test

import (
	"math/rand/v2"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// riddle empties a share of a frame, in squares of a side in pixels.
func riddle(f *depth.Frame, share float64, side int) *depth.Frame {
	random := rand.New(rand.NewPCG(7, 8))
	for top := 0; top < f.Height; top += side {
		for left := 0; left < f.Width; left += side {
			if random.Float64() >= share {
				continue
			}
			for v := top; v < min(top+side, f.Height); v++ {
				clear(f.Row(v)[left:min(left+side, f.Width)])
			}
		}
	}
	return f
}

func wantAtMost(tb testing.TB, what any, got *summarize.Summary, free float64) {
	tb.Helper()
	if got.Ahead.Free > 1.04*free+0.08 {
		tb.Errorf("%v: ahead is %+v over the floor %+v, want at most %.2f m", what, got.Ahead, got.Floor, free)
	}
}

func TestMissingPixelsNeverLengthenTheWay(t *testing.T) {
	mount := sim.Mount{Height: 1.6, Pitch: 36, Roll: -2}
	for _, given := range []summarize.Mount{{}, {Height: mount.Height, Pitch: mount.Pitch + 1}} {
		for _, share := range []float64{0.3, 0.6, 0.75, 0.9, 0.95} {
			for _, side := range []int{1, 4, 12} {
				r := newRig(t, sim.NewCamera(424, 240, mount), func(o *summarize.Options) { o.Mount = given })
				frame := r.renderer.Render(sim.Room{Things: things(sim.Box(1.2, 0, 0.3, 0.3, 0.12))}, start)
				got := r.show(riddle(frame, share, side))
				wantAtMost(t, []any{given, share, side}, got, 1.2)
				if share <= 0.6 && got.Floor.Source != summarize.FloorFitted {
					t.Errorf("with %g missing in squares of %d the floor is %+v", share, side, got.Floor)
				}
			}
		}
	}
}

// The lower level is too far down to be a floor, and the strip of the upper too thin.
func TestAnUnexplainedLevelEndsTheWay(t *testing.T) {
	for edge := 1.1; edge < 1.35; edge += 0.02 {
		r := newRig(t, sim.NewCamera(424, 240, sim.Mount{Height: 1.76, Pitch: 27.8, Roll: 18.7}))
		room := sim.Room{Things: things(sim.StepDown(edge, 0.6))}
		for _, wall := range sim.Walls(-2, -3.5, 6.4, 2.2) {
			room.Things = append(room.Things, wall.Above(-1))
		}
		wantAtMost(t, "a ledge", r.show(r.renderer.Render(room, start)), edge)
	}
}

func TestAWallSeenOnlyAboveTheRobotEndsTheWay(t *testing.T) {
	camera := sim.NewCamera(424, 240, sim.Mount{Height: 1.75, Pitch: -22})
	r := newRig(t, camera, func(o *summarize.Options) { o.Mount = summarize.Mount{Height: 1.75, Pitch: -22} })
	wantAhead(t, r.look(start, sim.Wall(1.05, -5, 1.05, 5)), 1, summarize.UntilUnknown)
}

func TestAWallJustOutOfRangeIsNotFlicker(t *testing.T) {
	camera := testCamera()
	camera.Mount.Pitch, camera.MaxRange = 0, 4
	got := newRig(t, camera).look(start, sim.Wall(4.3, -7, 4.3, 7))
	if got.Ahead.Free < 3 || got.Ahead.Free > 4.3 {
		t.Errorf("ahead is %+v, want 3 to 4.3 m", got.Ahead)
	}
}

func TestSomeoneAgainstASideWallIsNoPartOfIt(t *testing.T) {
	for _, side := range []float64{1, -1} {
		for _, x := range []float64{1.6, 2, 2.5} {
			r := newRig(t, sim.NewCamera(848, 480, testCamera().Mount))
			got := r.look(start, sim.Wall(-1, 1.1*side, 8, 1.1*side), sim.Column(x, 0.78*side, 0.44, 1.7)).Obstacles
			if len(got) < 2 || got[0].Type != summarize.Wall || got[1].Type != summarize.Object || !near(got[1].Width, 0.44, 0.15) {
				t.Errorf("at %g, %g: %+v", x, side, got)
			}
		}
	}
}

func TestAStripOfFloorUnderAPlatformIsTheFloor(t *testing.T) {
	r := newRig(t, sim.NewCamera(424, 240, sim.Mount{Height: 1.24, Pitch: 20.5, Roll: 11}))
	room := sim.Room{Things: append(sim.Walls(-2, -1.47, 5, 1.48), sim.Box(0.98, 0.1, 1.9, 2.56, 0.35).Turned(-23))}
	got := r.show(r.renderer.Render(room, start))
	wantAhead(t, got, 0.73, summarize.UntilObstacle)
	if !near(got.Floor.Height, 1.24, 0.06) {
		t.Errorf("the floor is %+v", got.Floor)
	}
}
