package summarize_test

import (
	"math"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func withLidar(o *summarize.Options) { withLidarAt(0.2)(o) }

func withLidarAt(height float64) func(*summarize.Options) {
	return func(o *summarize.Options) {
		o.Sensors = map[string]summarize.Sensor{"lidar": {Mount: summarize.Mount{Height: height}, Offset: summarize.Offset{Forward: -0.3}}}
	}
}

func withRearCamera(o *summarize.Options) {
	o.Sensors = map[string]summarize.Sensor{"rear": {Mount: summarize.Mount{Height: 0.3, Pitch: 25}, Offset: summarize.Offset{Forward: -0.6, Yaw: 180}}}
}

// scans has the lidar of [withLidar] sweep before each frame.
func (tr *trip) scans() { tr.scansAt(0.2) }

func (tr *trip) scansAt(height float64) {
	scanner := sim.NewScanner(sim.NewLidar(sim.Mount{Height: height, X: -0.3}), 1)
	tr.before = func() {
		scan := scanner.Scan(tr.room(), tr.front())
		scan.Time, scan.Sensor = tr.now(), "lidar"
		summary, err := tr.Scan(scan)
		if err != nil {
			tr.tb.Fatal(err)
		}
		tr.last = summary.Clone()
	}
}

// looksBack has the camera of [withRearCamera] take a frame before each of the main one's.
func (tr *trip) looksBack() {
	renderer := sim.NewRenderer(sim.NewCamera(424, 240, sim.Mount{Height: 0.3, Pitch: 25, X: -0.6, Yaw: 180}), 2)
	tr.before = func() {
		frame := renderer.Render(tr.room(), tr.front())
		frame.Sensor = "rear"
		tr.show(frame)
	}
}

func wantSide(tb testing.TB, side string, got summarize.Clearance, free float64) {
	tb.Helper()
	if got.Until != summarize.UntilObstacle || !near(got.Free, free, 0.1) {
		tb.Errorf("%s is %+v, want %g m until an obstacle", side, got, free)
	}
}

func TestALidarTellsTheRoomAllRound(t *testing.T) {
	tr := newTrip(t, highCamera, odometry, withLidar).with(sim.Wall(-3, 1.55, 3, 1.55), sim.Wall(-3, -0.75, 3, -0.75), sim.Box(-2.1, 0, 0.5, 0.5, 1))
	tr.scans()
	around := tr.wait(0.6).Around
	wantSide(t, "left", around.Left, 1.2)
	wantSide(t, "right", around.Right, 0.4)
	wantSide(t, "behind", around.Behind, 1)
	if around.CanTurn != summarize.Yes {
		t.Errorf("can turn: %s", around.CanTurn)
	}
}

func TestARearCameraNeverSpeaksForTheWayAhead(t *testing.T) {
	tr := newTrip(t, lowCamera, odometry, withRearCamera).with(append(sim.Person(depth.Pose{X: 0.9, Theta: math.Pi}, 1.1), sim.Box(-2.1, 0, 0.5, 0.5, 1))...)
	tr.looksBack()
	tr.neverOverstates()
	got := tr.wait(1)
	wantAhead(t, got, tr.free(), summarize.UntilObstacle)
	wantSide(t, "behind", got.Around.Behind, 1)
}

func TestAStaleSensorMakesOnlyItsOwnPartUnknown(t *testing.T) {
	tr := newTrip(t, lowCamera, odometry, withRearCamera)
	tr.looksBack()
	wantSide(t, "behind", tr.wait(1).Around.Behind, 3.35)
	lookBack := tr.before
	tr.before = nil
	got := tr.wait(1.5)
	if wantClear(t, got); got.Around.Behind.Until != summarize.UntilUnknown || got.Around.Behind.Free > 0.2 {
		t.Errorf("without the rear camera, behind is %+v", got.Around.Behind)
	}
	tr.before = lookBack
	for range 15 {
		tr.tick()
	}
	if wantSide(t, "behind", tr.last.Around.Behind, 3.35); tr.last.Ahead.Free > 0 || tr.last.Ahead.Until != summarize.UntilUnknown || goesOn(tr.last) {
		t.Errorf("without the main camera: %+v, %s", tr.last.Ahead, tr.last.Decision)
	}
}

func TestAFrameOfAnUnlistedSensorIsRefused(t *testing.T) {
	tr := newTrip(t, lowCamera, odometry)
	frame := tr.renderer.Render(tr.room(), tr.front())
	frame.Sensor = "rear"
	if _, err := tr.Frame(frame); err == nil || !strings.Contains(err.Error(), "sensors") {
		t.Errorf("got %v", err)
	}
}

func TestACameraThatFacesUpKeepsWhatItSaw(t *testing.T) {
	tr := newTrip(t, sim.Mount{Height: 0.2, Pitch: -40}, odometry).with(sim.Box(1.6, 0, 0.4, 1.4, 0.8), sim.Box(-4, 0, 13, 7, 2.7).Above(2.6))
	tr.neverOverstates()
	tr.drive(1.3)
}

func TestALidarDoesTheWorkForACameraThatFacesUp(t *testing.T) {
	tr := newTrip(t, sim.Mount{Height: 0.5, Pitch: -40}, odometry, withLidar).with(sim.Box(2.5, 0, 0.4, 1.4, 0.45), sim.Box(-4, 0, 13, 7, 2.7).Above(2.6))
	tr.scans()
	tr.neverOverstates()
	tr.neverUnderstates()
	tr.drive(2.2)
}

func TestALidarDoesNotClearATopThatJutsOutAboveItsPlane(t *testing.T) {
	counter := sim.Place(depth.Pose{X: 3.5, Theta: 0.5}, sim.Box(0, 0, 0.8, 1.2, 0.8).Above(0.76), sim.Box(0.2, 0, 0.6, 1.2, 0.76))
	tr := newTrip(t, lowCamera, odometry, withLidar).with(counter...)
	tr.scans()
	tr.body.Width -= 0.1 // what only grazes the lane does not count
	tr.drive(tr.free() - 1.5)
	tr.neverOverstates()
	tr.drive(1.2)
	tr.wait(1)
}

func TestABlinkingEmitterLeavesNoVoid(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		tr := newTrip(t, mount, exactPoses).with(sim.Box(3, 0, 0.5, 1, 1))
		tr.noise(func(n *sim.Noise) { n.Blink = 0.6 })
		tr.neverOverstates()
		tr.wait(1)
		tr.noise(func(n *sim.Noise) { n.Blink = 0 })
		wantAhead(t, tr.wait(1), 3, summarize.UntilObstacle)
	})
}

func TestAVoidOrDropThatIsSeenThroughGoesWithinASecond(t *testing.T) {
	for _, thing := range []sim.Thing{sim.Box(1.5, 0, 0.3, 0.6, 0.5).Darkened(), sim.StepDown(1.5, 0.2)} {
		withBothCameras(t, func(t *testing.T, mount sim.Mount) {
			tr := newTrip(t, mount, exactPoses).with(thing)
			tr.neverOverstates()
			tr.wait(0.4)
			got := tr.with().wait(1)
			if wantClear(t, got); hasDrop(got) {
				t.Errorf("a drop is left: %+v", got.Obstacles)
			}
		})
	}
}

func TestFlyingPixelsAreNoObstacle(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		tr := newTrip(t, mount, odometry).with(shopAisle()...)
		tr.noise(func(n *sim.Noise) { n.Flying = 0.25 })
		tr.neverUnderstates()
		tr.drive(2)
	})
}

func TestAThinRailStaysOnceItWasSeen(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		tr, seen := newTrip(t, mount, odometry).with(sim.Rail(3, -1.5, 3, 1.5, 0.35, 0.012)...), false
		tr.always("the rail", func(got *summarize.Summary) bool {
			shown := got.Ahead.Free < 1.04*tr.free()+0.08
			seen = seen || shown
			return shown || !seen && tr.free() > 2
		})
		tr.drive(2.7)
	})
}

func TestACameraThatGoesRoundTwoBuffersIsFrozen(t *testing.T) {
	tr := newTrip(t, lowCamera, exactPoses)
	buffers := [...]*depth.Frame{tr.renderer.Render(tr.room(), tr.front()).Clone(), tr.renderer.Render(tr.room(), tr.front()).Clone()}
	for i := range 15 {
		tr.tick()
		tr.show(buffers[i%2])
	}
	if !tr.Frozen() || tr.last.Ahead.Free > 0 || goesOn(tr.last) {
		t.Errorf("frozen is %t: %s, %s", tr.Frozen(), tr.last.Decision, tr.last.Sentence)
	}
	wantClear(t, tr.wait(0.5))
}

func TestWhatIsTooNearToMeasureEndsTheWay(t *testing.T) {
	tr := newTrip(t, lowCamera, exactPoses)
	frame := tr.renderer.Render(tr.room(), tr.front())
	for v := 100; v < 125; v++ { // a rail across the view
		for u := range frame.Row(v) {
			frame.Row(v)[u] = uint16(math.Round(depth.TooNear / frame.Unit))
		}
	}
	if got := tr.show(frame); got.Decision != summarize.Stop || got.Ahead.Free > 0.2 {
		t.Errorf("%s: %s", got.Decision, got.Sentence)
	}
}
