package sim

import (
	"math"
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
)

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

func TestRobotOnARampSeesItAsALevelFloor(t *testing.T) {
	room := Room{Things: []Thing{Ramp(0, 0, 24, 30, 0, 2)}}
	camera := perfect(106, 60, Mount{Height: 0.5, Pitch: 40})
	level := NewRenderer(camera, 0).Render(Room{}, depth.Pose{})
	for _, theta := range []float64{0, 1, math.Pi / 2, math.Pi} {
		base := room.Stand(depth.Pose{X: 12, Theta: theta}, tourBody)
		if !near(base.Z, 1, 1e-9) || !near(math.Tan(base.Pitch), -math.Cos(theta)/12, 1e-9) {
			t.Errorf("facing %g: the base stands at %+v", theta, base)
		}
		for i, got := range NewRenderer(camera, 0).Render(room, tourBody.FrontAt(base)).Pix {
			if !near(float64(got), float64(level.Pix[i]), 5) {
				t.Fatalf("facing %g: pixel %d reads %d, and %d on the level", theta, i, got, level.Pix[i])
			}
		}
	}
}

func TestWhatEndsTheWay(t *testing.T) {
	ramp := []Thing{Ramp(1, 0, 3, 2, 0, 0.25), Ramp(4, 0, 2, 2, 0.25, 0.25)}
	for _, c := range []struct {
		name   string
		things []Thing
		pose   depth.Pose
		want   float64
	}{
		{"the far edge of a landing", ramp, depth.Pose{}, 6},
		{"a ramp's side", ramp, depth.Pose{X: 3, Y: -3, Theta: math.Pi / 2}, 2},
		{"a sign over a landing", append(ramp, Box(5, 0, 0.1, 1, 2).Above(1.6)), depth.Pose{}, 5},
		{"stairs up", Stairs(2, 0, 1, 0.17, 5), depth.Pose{}, 2},
		{"stairs down", Stairs(2, 0, 1, -0.17, 5), depth.Pose{}, 2},
		{"a chair", Chair(2, 0), depth.Pose{}, 2},
		{"a rope", Rope(2, -1, 2, 1), depth.Pose{}, 1.985},
		{"a post on a flat foot", Rope(2, 0, 4, 0), depth.Pose{}, 1.975},
		{"a rail", Rail(2, -1, 2, 1, 0.35, 0.012), depth.Pose{}, 1.994},
		{"toes", Person(depth.Pose{X: 2, Theta: math.Pi}, adult), depth.Pose{}, 1.825},
	} {
		if got, _ := (Room{Things: c.things}).Free(c.pose, tourBody); !near(got, c.want, 0.011) {
			t.Errorf("%s: got %.3f m, want %g m", c.name, got, c.want)
		}
	}
}

func TestLongRobotTouchesWithItsCorners(t *testing.T) {
	post, long := Column(-0.05, 0.28, 0.02, 1), Body{Width: 0.6, Height: 1, Length: 0.8}
	if post.Touches(depth.Pose{}, tourBody) || !post.Touches(depth.Pose{}, long) || post.Touches(depth.Pose{X: 0.8}, long) {
		t.Error("only the long robot's corner is at the post")
	}
}

func TestWalkerFollowsThePathAndSwingsTheLegs(t *testing.T) {
	w := Walker{Height: adult, Speed: 1, Start: 1, Path: []Point{{0, 0}, {2, 0}, {2, 2}}}
	for seconds, want := range map[float64]Point{0: {0, 0}, 2: {1, 0}, 4: {2, 1}, 9: {2, 2}} {
		if got := w.Pose(seconds); !near(got.X, want.X, 1e-9) || !near(got.Y, want.Y, 1e-9) {
			t.Errorf("after %g s: at %+v, want %v", seconds, got, want)
		}
	}
	const leftFoot, rightFoot = 2, 7
	if parts := w.At(1.325); len(parts) != PersonParts || !near(parts[leftFoot].X-parts[rightFoot].X, 0.56, 1e-6) {
		t.Errorf("in mid-stride: %v", parts)
	}
	if !slices.Equal(w.At(9), Person(w.Pose(9), adult)) {
		t.Error("the walker does not stand at the end")
	}
}

func TestEmitterBlinks(t *testing.T) {
	camera := perfect(424, 240, Mount{Height: 1, Pitch: 50})
	camera.Noise.Blink = 0.5
	renderer := NewRenderer(camera, 1)
	for i := range 4 {
		lost := share(renderer.Render(Room{}, depth.Pose{}).Pix, func(value uint16) bool { return value == 0 })
		if !near(lost, 0.5*float64(i%2), 0.12) {
			t.Errorf("frame %d lost a share of %.2f", i, lost)
		}
	}
}

func TestLidarMeasuresAllRoundAndOverWhatIsLow(t *testing.T) {
	lidar := NewLidar(Mount{Height: 0.2, X: -0.1})
	lidar.Noise, lidar.Lost = 0, 0
	room := Room{Things: []Thing{Wall(-9, 3.05, 9, 3.05), Box(-1, 1, 2, 0.2, 0.15), Box(-3, 0, 1, 1, 1), Box(2, 0, 1, 1, 1).Darkened()}}
	scanner := NewScanner(lidar, 0)
	scan := scanner.Scan(room, depth.Pose{Theta: math.Pi / 2})
	if err := scan.Validate(); err != nil {
		t.Fatal(err)
	}
	at := func(degrees float64) float64 {
		return float64(scan.Ranges[int(math.Round((degrees*degree-scan.AngleMin)/scan.AngleStep))])
	}
	if !near(at(0), 3.1, 0.01) || !near(at(60), 6.2, 0.06) || !near(at(90), 2, 0.01) || !math.IsNaN(at(-90)) || !math.IsInf(at(170), 1) {
		t.Errorf("got %g ahead, %g at 60°, %g to the left, %g to the right and %g behind", at(0), at(60), at(90), at(-90), at(170))
	}
	for hit := range scanner.Hits() {
		if !inside(room.Things[hit.Thing], vector{hit.X, hit.Y, hit.Z}, 1e-3) {
			t.Fatalf("%+v is not on its thing", hit)
		}
	}
}
