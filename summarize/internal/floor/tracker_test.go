package floor

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
)

func renderer(mount sim.Mount) *sim.Renderer {
	return sim.NewRenderer(sim.NewCamera(424, 240, mount), 1)
}

func room(things ...sim.Thing) sim.Room { return sim.Room{Things: things} }

func planeOf(m sim.Mount) *Plane {
	plane := FromPose(m.Height, m.Pitch, m.Roll)
	return &plane
}

// check fails unless an estimate has that source and is within 4 cm and 1.5° of a mount.
func check(t *testing.T, what string, got Estimate, source Source, want sim.Mount) {
	t.Helper()
	if got.Source != source || !(math.Abs(got.Height-want.Height) < 0.04) || tiltedBy(got.Plane, *planeOf(want), 1.5) {
		height, pitch, roll := got.Pose()
		t.Errorf("%s: source %d at %.2f m, %.1f°, %.1f°; want %d at %.2f m, %.1f°, %.1f°",
			what, got.Source, height, pitch, roll, source, want.Height, want.Pitch, want.Roll)
	}
}

// nearFloorShare returns how much of the last frame read floor within 3 m.
func nearFloorShare(r *sim.Renderer, f *depth.Frame) float64 {
	count := 0
	for i, shows := range r.Shows() {
		if shows == sim.Floor && f.Pix[i] != 0 && float64(f.Pix[i])*f.Unit < 3 {
			count++
		}
	}
	return float64(count) / float64(len(f.Pix))
}

func TestSeededRooms(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	between := func(from, to float64) float64 { return from + (to-from)*random.Float64() }
	var r sim.Renderer
	for scene := 0; scene < 400; {
		mount := sim.Mount{Height: between(0.08, 1.8), Pitch: between(-15, 50), Roll: between(-25, 25)}
		camera := sim.NewCamera(424, 240, mount)
		camera.Noise.FarFloor = between(0, 0.05)
		camera.Intrinsics.Distortion = depth.Distortion{Lens: depth.BrownConrady, Coefficients: [8]float64{between(-0.05, 0.2)}}
		things := sim.Walls(-1, -between(0.7, 4), between(2, 8), between(0.7, 4))
		for range 3 {
			things = append(things, sim.Box(between(0.8, 4), between(-2, 2), between(0.2, 1), between(0.2, 1), between(0.1, 1.5)))
		}
		things = append(things, sim.Table(between(0.4, 3), between(-1, 1), 0.9, 1.5, between(0.4, 1))...)
		r.Reset(camera, random.Uint64())
		frame := r.Render(sim.Room{Things: things, Wave: between(0, min(0.004, mount.Height/100))}, depth.Pose{})
		if nearFloorShare(&r, frame) < 0.15 {
			continue
		}
		scene++
		check(t, fmt.Sprint("scene ", scene), NewTracker(Options{}).Update(frame), Fitted, mount)
		told := FromPose(mount.Height+between(-0.02, 0.02), mount.Pitch+between(-2, 2), mount.Roll+between(-2, 2))
		check(t, fmt.Sprint("scene ", scene, " with a mount"), NewTracker(Options{Mount: &told}).Update(frame), Fitted, mount)
	}
}

func TestWhichLevel(t *testing.T) {
	for _, test := range []struct {
		name  string
		mount sim.Mount
		room  sim.Room
	}{
		{"a table that fills the foot of the image", sim.Mount{Height: 1.2, Pitch: 30}, room(sim.Table(0.1, 0, 1, 1.8, 0.75)...)},
		{"a table that hides most of the floor", sim.Mount{Height: 1.1, Pitch: 40, Roll: 8}, room(sim.Table(0.05, 0, 1.2, 1.8, 0.8)...)},
		{"a low box close by", sim.Mount{Height: 0.6, Pitch: 45}, room(sim.Box(0.1, 0, 0.7, 0.5, 0.2))},
		{"a pallet under the foot of the image", sim.Mount{Height: 1.2, Pitch: 30}, room(sim.Box(0.4, -0.4, 1, 1.6, 0.15))},
		{"a stairwell", sim.Mount{Height: 0.7, Pitch: 45}, room(sim.Thing{Shape: sim.Pit, X: 1.6, Y: 0.8, Length: 2, Width: 2, Bottom: -0.17})},
		{"a platform ahead", sim.Mount{Height: 0.8, Pitch: 25}, room(sim.Box(1, 0, 6, 9, 0.17))},
		{"a platform beside the way", sim.Mount{Height: 0.8, Pitch: 25}, room(sim.Box(0, 3.4, 6, 6, 0.17))},
		{"a step down close by", sim.Mount{Height: 1, Pitch: 30, Roll: -10}, room(sim.StepDown(0.85, 0.17))},
		{"a step down from a high camera", sim.Mount{Height: 1.7, Pitch: 35}, room(sim.StepDown(1.3, 0.17))},
		{"a step down beside the way", sim.Mount{Height: 0.8, Pitch: 25}, room(sim.StepDown(0.45, 0.17).SeenFrom(depth.Pose{Theta: math.Pi / 2}))},
		{"stairs down", sim.Mount{Height: 1.2, Pitch: 40}, room(sim.StepDown(1.2, 0.17), sim.StepDown(1.5, 0.34), sim.StepDown(1.8, 0.51))},
		{"a loading dock", sim.Mount{Height: 0.6, Pitch: 20}, room(sim.StepDown(2, 1))},
	} {
		frame := renderer(test.mount).Render(test.room, depth.Pose{})
		check(t, test.name, NewTracker(Options{}).Update(frame), Fitted, test.mount)
	}
}

func TestNoFloor(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	between := func(from, to float64) float64 { return from + (to-from)*random.Float64() }
	for scene := 0; scene < 200; {
		mount := sim.Mount{Height: between(0.5, 1.8), Pitch: between(-15, 50), Roll: between(-25, 25)}
		x := between(0.3, 2)
		things := append(sim.Walls(-1, -between(0.4, 2), x, between(0.4, 2)), sim.Column(between(0.3, x), between(-1, 1), 0.4, 1.9))
		r := renderer(mount)
		frame := r.Render(room(things...), depth.Pose{Theta: between(-0.7, 0.7)})
		if nearFloorShare(r, frame) > 0 {
			continue
		}
		scene++
		if got := NewTracker(Options{}).Update(frame); got.Source != None || !got.Guessed {
			check(t, fmt.Sprint("scene ", scene, " from ", mount), got, None, sim.Mount{Height: 1})
		}
		check(t, fmt.Sprint("scene ", scene, " with a mount"), NewTracker(Options{Mount: planeOf(mount)}).Update(frame), Mount, mount)
	}
}

func TestOddMounts(t *testing.T) {
	for _, mount := range []sim.Mount{{Height: 0.7, Pitch: 15, Roll: 90}, {Height: 0.7, Pitch: 15, Roll: 180}, {Height: 2.4, Pitch: 89, Roll: 30}} {
		told := FromPose(mount.Height+0.02, mount.Pitch-2, mount.Roll)
		got := NewTracker(Options{Mount: &told}).Update(renderer(mount).Render(room(), depth.Pose{}))
		check(t, fmt.Sprint(mount), got, Fitted, mount)
		if got.Left.minus(planeOf(mount).Left).length() > 0.5*degree {
			t.Errorf("%v: left is %v", mount, got.Left)
		}
	}
}

func TestOwnBodyIsIgnored(t *testing.T) {
	mount := sim.Mount{Height: 0.6, Pitch: 30}
	frame := renderer(mount).Render(room(sim.Box(0, 0, 0.5, 2, 0.2)), depth.Pose{})
	lowerHalf := func(_, v, _, height int) bool { return v > height/2 }
	check(t, "a deck", NewTracker(Options{Ignore: lowerHalf}).Update(frame), Fitted, mount)
}

// searched reports whether the last frame had a full search.
func (t *Tracker) searched() bool { return t.waited == 0 }

func TestStillScene(t *testing.T) {
	mount := sim.Mount{Height: 0.63, Pitch: 20, Roll: 10}
	r, tracker := renderer(mount), NewTracker(Options{})
	scene := room(sim.Box(1.5, 0.2, 0.5, 0.5, 0.5))
	first := tracker.Update(r.Render(scene, depth.Pose{}))
	for i := range 100 {
		if got := tracker.Update(r.Render(scene, depth.Pose{})); got != first || tracker.searched() {
			t.Fatalf("frame %d: %+v after %+v; searched: %t", i, got, first, tracker.searched())
		}
	}
}

func TestRockingAndJumps(t *testing.T) {
	tracker := NewTracker(Options{})
	scene := room(append(sim.Walls(-1, -2, 5, 2), sim.Box(1.5, 0.2, 0.5, 0.5, 0.5))...)
	for _, base := range []sim.Mount{{Height: 0.6, Pitch: 20}, {Height: 0.15, Pitch: 5, Roll: -20}, {Height: 1.4, Pitch: 35}, {Height: 1.2, Pitch: 35}, {Height: 1.35, Pitch: 35}} {
		for i := range 20 {
			mount := base
			mount.Pitch += 1.5 * math.Sin(float64(i))
			mount.Roll += math.Cos(0.7 * float64(i))
			got := tracker.Update(renderer(mount).Render(scene, depth.Pose{}))
			if check(t, fmt.Sprint(base, " frame ", i), got, Fitted, mount); tiltedBy(got.Plane, *planeOf(mount), 0.7) {
				t.Errorf("%v frame %d lags", base, i)
			}
		}
	}
}

// At the brink, the lower level is all that the camera sees, and must still read as a drop.
func TestDrivingUpToAnEdge(t *testing.T) {
	for _, mount := range []sim.Mount{{Height: 0.4, Pitch: 10}, {Height: 1, Pitch: 20, Roll: 5}, {Height: 1.5, Pitch: 30}, {Height: 0.2, Pitch: 0, Roll: -8}, {Height: 0.8, Pitch: 45}, {Height: 1.2, Pitch: 8}} {
		for _, drop := range []float64{0.17, 0.5} {
			for _, stride := range []float64{0.04, 0.4} {
				r, tracker := renderer(mount), NewTracker(Options{})
				for x := 0.0; x < 7.6; x += stride {
					pose := depth.Pose{X: min(x, 7.6-x)} // there and back
					got := tracker.Update(r.Render(room(sim.StepDown(4, drop)), pose))
					check(t, fmt.Sprintf("%v, %g m down, after %.2f m in strides of %g", mount, drop, x, stride), got, Fitted, mount)
				}
			}
		}
	}
}

func TestDrivingUpToATable(t *testing.T) {
	mount := sim.Mount{Height: 1.1, Pitch: 45}
	r, tracker := renderer(mount), NewTracker(Options{})
	scene := room(sim.Table(2, 0, 2, 4, 0.8)...)
	var got Estimate
	for x := 0.0; x < 2; x += 0.05 {
		got = tracker.Update(r.Render(scene, depth.Pose{X: x}))
		check(t, fmt.Sprintf("after %.2f m", x), got, got.Source, mount)
	}
	check(t, "with only the table in view", got, None, mount)

	// Started there, the tracker can only take the table for the floor, until it has backed away.
	tracker = NewTracker(Options{})
	for x := 2.0; x > 1; x -= 0.05 {
		got = tracker.Update(r.Render(scene, depth.Pose{X: x}))
	}
	check(t, "backed away", got, Fitted, mount)
}

func TestALowPlatformThatFillsTheViewIsNotTheFloor(t *testing.T) {
	mount, lowered := sim.Mount{Height: 1, Pitch: 30}, sim.Mount{Height: 0.93, Pitch: 30}
	floor, platform := renderer(mount).Render(room(), depth.Pose{}), renderer(lowered).Render(room(), depth.Pose{})
	tracker := NewTracker(Options{Mount: planeOf(mount)})
	tracker.Update(floor)
	for range keptFor {
		check(t, "before the platform", tracker.Update(platform), Fitted, mount)
	}
	for range searchInterval {
		tracker.Update(platform)
	}
	check(t, "long after, when the camera must have sunk", tracker.Update(platform), Fitted, lowered)

	tracker = NewTracker(Options{Mount: planeOf(lowered)})
	tracker.Update(floor)
	check(t, "back from a lower level to where the mount says", tracker.Update(platform), Fitted, lowered)
}

func TestFloorOutOfView(t *testing.T) {
	mount := sim.Mount{Height: 1, Pitch: 20}
	r, tracker := renderer(mount), NewTracker(Options{})
	for range settledAfter {
		tracker.Update(r.Render(room(), depth.Pose{}))
	}
	searches := 0
	for range 2 * searchInterval {
		check(t, "blocked", tracker.Update(r.Render(room(sim.Wall(0.5, -3, 0.5, 3)), depth.Pose{})), None, mount)
		if tracker.searched() {
			searches++
		}
	}
	if searches != 2 {
		t.Errorf("%d searches in two intervals", searches)
	}
	check(t, "open again", tracker.Update(r.Render(room(), depth.Pose{})), Fitted, mount)
}

func TestAnyFrameGivesAUsablePlane(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, tracker := range []*Tracker{NewTracker(Options{}), NewTracker(Options{Mount: planeOf(sim.Mount{Height: 1, Pitch: 90})})} {
		for range 300 {
			width, height := 1+random.IntN(100), 1+random.IntN(80)
			frame := &depth.Frame{Width: width, Height: height, Stride: width + random.IntN(3), Unit: 0.001}
			frame.Intrinsics = depth.Intrinsics{Fx: 50, Fy: 50, Cx: float64(width) / 2, Cy: float64(height) / 2}
			frame.Pix = make([]uint16, (height-1)*frame.Stride+width)
			base, spread := []int{0, 1000, 65000}[random.IntN(3)], 1<<random.IntN(17)
			for i := range frame.Pix {
				frame.Pix[i] = uint16(base + random.IntN(spread))
			}
			for range 2 {
				if got := tracker.Update(frame); !(got.Height > 0.04 && math.Abs(got.Forward.length()-1) < 1e-9) {
					t.Fatalf("%dx%d from %d: %+v", width, height, base, got)
				}
			}
		}
	}
}

func TestUpdateAllocatesNothing(t *testing.T) {
	frames := []*depth.Frame{
		renderer(sim.Mount{Height: 1, Pitch: 30}).Render(room(sim.StepDown(1, 0.17)), depth.Pose{}),
		renderer(sim.Mount{Height: 0.3}).Render(room(), depth.Pose{}),
	}
	tracker := NewTracker(Options{})
	if allocations := testing.AllocsPerRun(5, func() {
		for i := range 4 {
			tracker.Update(frames[i/2])
		}
	}); allocations != 0 {
		t.Errorf("%g allocations", allocations)
	}
}

// BenchmarkFollow cycles over few frames, whose probes stay in the cache, and over many, whose do not.
func BenchmarkFollow(b *testing.B) {
	r := sim.NewRenderer(sim.NewCamera(848, 480, sim.Mount{Height: 0.63, Pitch: 20, Roll: 10}), 1)
	for _, count := range []int{20, 400} {
		b.Run(fmt.Sprint(count, " frames"), func(b *testing.B) {
			frames := make([]*depth.Frame, count)
			for i := range frames {
				frames[i] = r.Render(room(sim.Box(1.5, 0.2, 0.5, 0.5, 0.5)), depth.Pose{}).Clone()
			}
			tracker := NewTracker(Options{})
			for i := 0; b.Loop(); i++ {
				tracker.Update(frames[i%count])
			}
		})
	}
}
