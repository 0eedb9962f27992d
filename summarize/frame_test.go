package summarize_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func things(t ...sim.Thing) []sim.Thing { return t }

func TestWhatEndsTheWay(t *testing.T) {
	for _, test := range []struct {
		name   string
		things []sim.Thing
		free   float64
		until  summarize.Limit
		kind   summarize.Type
	}{
		{"nothing", nil, 6, summarize.UntilRange, ""},
		{"box", things(sim.Box(1.5, 0.1, 0.4, 0.5, 0.6)), 1.5, summarize.UntilObstacle, summarize.Object},
		{"corner of a box", things(sim.Box(2, -0.5, 0.4, 0.5, 0.6)), 2, summarize.UntilObstacle, summarize.Object},
		{"person", things(sim.Column(2.5, 0, 0.45, 1.75)), 2.5, summarize.UntilObstacle, summarize.Object},
		{"thin post", things(sim.Column(2, 0.2, 0.03, 1)), 2, summarize.UntilObstacle, summarize.Object},
		{"9 cm box", things(sim.Box(1, 0, 0.09, 0.09, 0.09)), 1, summarize.UntilObstacle, summarize.Low},
		{"12 cm box", things(sim.Box(2, 0, 0.12, 0.12, 0.12)), 2, summarize.UntilObstacle, summarize.Low},
		{"table top", sim.Table(1.5, 0, 0.8, 1.4, 0.75), 1.5, summarize.UntilObstacle, summarize.Overhang},
		{"wall", things(sim.Wall(3.05, -7, 3.05, 7)), 3, summarize.UntilObstacle, summarize.Wall},
		{"step down", things(sim.StepDown(2.4, 0.17)), 2.4, summarize.UntilDrop, summarize.Drop},
		{"black thing", things(sim.Box(1.5, 0, 0.3, 0.5, 1).Darkened()), 1.5, summarize.UntilUnknown, summarize.Unknown},
		{"too near", things(sim.Box(0.12, 0, 0.3, 0.3, 1.2)), 0, summarize.UntilUnknown, summarize.Unknown},
		{"doorway", sim.Doorway(2, 0, 0.8, 1.9, 3), 6, summarize.UntilRange, ""},
	} {
		for _, roll := range []float64{0, -20} {
			camera := testCamera()
			camera.Mount.Roll = roll
			t.Run(test.name, func(t *testing.T) {
				got := newRig(t, camera).look(start, test.things...)
				wantAhead(t, got, test.free, test.until)
				if test.kind != "" && ahead(t, got).Type != test.kind {
					t.Errorf("at a roll of %g° it is %+v, want %s", roll, ahead(t, got), test.kind)
				}
				if test.kind == summarize.Unknown && !strings.Contains(got.Sentence.String(), "unknown") {
					t.Errorf("the sentence is %q", got.Sentence)
				}
			})
		}
	}
}

func TestNoReadingIsNeverFree(t *testing.T) {
	for _, mount := range []summarize.Mount{{}, {Height: 0.6, Pitch: 12}, {Height: 0.1, Pitch: 50}, {Height: 1, Pitch: -40}} {
		for _, value := range []uint16{0, 3, math.MaxUint16} {
			frame := &depth.Frame{
				Pix: slices.Repeat([]uint16{value}, 424*240), Width: 424, Height: 240, Stride: 424,
				Unit: depth.Millimetre, Intrinsics: testCamera().Intrinsics,
			}
			got := summarise(t, newSummarizer(t, func(o *summarize.Options) { o.Mount = mount }), frame)
			wantAhead(t, got, 0, summarize.UntilUnknown)
			if got.Decision != summarize.Stop || len(got.Gaps) > 0 || !strings.Contains(got.Sentence.String(), "unknown") {
				t.Errorf("all %d with mount %+v gives %+v", value, mount, got)
			}
		}
	}
}

func TestFaultsOfTheCameraMakeNoObstacle(t *testing.T) {
	for name, spoil := range map[string]func(*sim.Noise){
		"speckle": func(n *sim.Noise) { n.Speckle, n.SpeckleSize = 0.005, 3 },
		"holes":   func(n *sim.Noise) { n.Holes = 0.08 },
		"border":  func(n *sim.Noise) { n.Border = 12 },
		"noise":   func(n *sim.Noise) { n.Disparity = 0.25 },
	} {
		camera := testCamera()
		spoil(&camera.Noise)
		r := newRig(t, camera, mounted)
		for range 30 {
			got := r.look(start)
			if got.Ahead.Free < 3 || got.Decision != summarize.Proceed || len(got.Obstacles) > 0 && got.Obstacles[0].Distance < 3 {
				t.Fatalf("%s: %s", name, got.Sentence)
			}
		}
		wantAhead(t, r.look(start, sim.Column(1.5, 0, 0.03, 1)), 1.5, summarize.UntilObstacle)
	}
}

func TestAWallIsOneObstacleAndABoxBeforeItAnother(t *testing.T) {
	for name, test := range map[string]struct {
		things []sim.Thing
		want   []summarize.Type
	}{
		"across": {
			things(sim.Wall(3, -7, 3, 7), sim.Box(2, 0, 0.4, 0.6, 0.5)),
			[]summarize.Type{summarize.Object, summarize.Wall},
		},
		"cut in two by a person": {
			things(sim.Wall(3, -7, 3, 7), sim.Column(1.5, 0, 0.5, 1.8)),
			[]summarize.Type{summarize.Object, summarize.Wall},
		},
		"alongside": {things(sim.Wall(-1, 0.6, 8, 0.6)), []summarize.Type{summarize.Wall}},
		"dead end": {
			things(sim.Wall(-1, 1, 8, 1), sim.Wall(-1, -1.2, 8, -1.2), sim.Wall(3.5, -2, 3.5, 2)),
			[]summarize.Type{summarize.Wall, summarize.Wall, summarize.Wall},
		},
	} {
		r := newRig(t, testCamera())
		for range 10 {
			got := r.look(start, test.things...)
			var types []summarize.Type
			for _, obstacle := range got.Obstacles {
				types = append(types, obstacle.Type)
			}
			if !slices.Equal(types, test.want) {
				t.Errorf("%s: got %+v, want %v", name, got.Obstacles, test.want)
				break
			}
		}
	}
}

func TestAnObstacleIsPlacedAtItsNearestPoint(t *testing.T) {
	box := sim.Box(2, 1, 0.05, 0.4, 0.9) // its near right corner is at 2, 0.8
	for _, mount := range []sim.Mount{
		{Height: 0.6, Pitch: 12},
		{Height: 1.4, Pitch: 35, Roll: 20},
		{Height: 0.2, Pitch: -8, Roll: -15},
		{Height: 0.6, Pitch: 15, Yaw: 20, X: -0.2, Y: 0.15},
	} {
		r := newRig(t, sim.NewCamera(848, 480, mount), func(o *summarize.Options) {
			o.Offset = summarize.Offset{Forward: mount.X, Left: mount.Y, Yaw: mount.Yaw}
		})
		got := r.look(start, box).Obstacles[0]
		if got.Direction != summarize.Left || !near(got.Distance, 2.15, 0.06) || !near(got.Bearing, 22, 2) ||
			!near(got.Width, 0.4, 0.1) || !near(got.Height, 0.9, 0.08) {
			t.Errorf("from %+v the box is %+v", mount, got)
		}
	}
}

func TestOnlyTheNearestAreListedWithWhatEndsTheWay(t *testing.T) {
	crowd := things(sim.Box(5, 0, 0.3, 0.3, 1))
	for i := range 14 {
		sin, cos := math.Sincos((15 + 3.5*float64(i/2)) * math.Pi / 180)
		distance := 1.7 + 0.7*float64(i/2%4)
		crowd = append(crowd, sim.Column(distance*cos, distance*sin*float64(1-i%2*2), 0.06, 1))
	}
	got := newRig(t, sim.NewCamera(848, 480, testCamera().Mount)).look(start, crowd...)
	if len(got.Obstacles) != summarize.MaxObstacles || !near(ahead(t, got).Distance, 5, 0.2) {
		t.Errorf("got %+v", got.Obstacles)
	}
}

func TestTheRobotsBodyIsKeptOut(t *testing.T) {
	camera := sim.NewCamera(424, 240, sim.Mount{Height: 0.8, Pitch: 30})
	bumper, box := sim.Box(0.35, 0, 0.15, 0.3, 0.25), sim.Box(2, 0, 0.3, 0.4, 0.5)
	wantAhead(t, newRig(t, camera).look(start, bumper, box), 0.35, summarize.UntilObstacle)

	masked := newRig(t, camera, func(o *summarize.Options) {
		o.Mask = []summarize.Region{{Left: 0.3, Top: 0.75, Right: 0.7, Bottom: 1}}
	})
	wantAhead(t, masked.look(start, bumper, box), 2, summarize.UntilObstacle)

	setBack := newRig(t, camera, func(o *summarize.Options) { o.Offset.Forward = -0.52 })
	wantAhead(t, setBack.look(start, bumper, box), 1.48, summarize.UntilObstacle)
}

func TestWithoutAFloor(t *testing.T) {
	camera := sim.NewCamera(424, 240, sim.Mount{Height: 1.4, Pitch: -5})
	got := newRig(t, camera).look(start, sim.Wall(2.05, -7, 2.05, 7))
	wantAhead(t, got, 2, summarize.UntilObstacle)
	encoded, _ := json.Marshal(got)
	text := string(encoded)
	if !strings.Contains(text, `"floor":{"source":"none"}`) || strings.Contains(text, "blind") ||
		!strings.Contains(text, "Floor unchecked") || got.Decision != summarize.SlowDown {
		t.Errorf("got %s", text)
	}

	got = newRig(t, camera).look(start, sim.Wall(2.05, -7, 2.05, 7), sim.Box(1, 0.1, 0.3, 0.4, 1.7).Darkened())
	wantAhead(t, got, 0, summarize.UntilUnknown)
}

func TestUnitsGiveTheSameDistances(t *testing.T) {
	for _, unit := range []float64{0.0001, 0.0002, 0.00025, 0.001, 0.005} {
		camera := testCamera()
		camera.Unit = unit
		got := newRig(t, camera).look(start, sim.Box(1.5, 0, 0.3, 0.3, 0.12))
		if !near(got.Ahead.Free, 1.5, 0.03) || len(got.Obstacles) != 1 {
			t.Errorf("in units of %g m: %+v %+v", unit, got.Ahead, got.Obstacles)
		}
	}
}

func TestIntrinsicsOfAnotherSizeAreRefused(t *testing.T) {
	frame := gallery(424, 240, 1)[0]
	frame.Intrinsics = sim.NewCamera(848, 480, sim.Mount{}).Intrinsics
	if _, err := newSummarizer(t).Frame(frame); err == nil || !strings.Contains(err.Error(), "848x480") {
		t.Errorf("got %v, want an error that names the size", err)
	}
}

// randomFrame returns patches of planes, noise and blanks, of any size, stride, unit and lens.
func randomFrame(random *rand.Rand) *depth.Frame {
	width, height := 1+random.IntN(1<<random.IntN(10)), 1+random.IntN(1<<random.IntN(10))
	f := &depth.Frame{Width: width, Height: height, Stride: width + random.IntN(20), Unit: math.Pow(10, -5+5*random.Float64()*random.Float64())}
	f.Pix = make([]uint16, height*f.Stride)
	spread := math.Pow(10, 1.5*random.Float64()-0.9)
	f.Intrinsics = depth.Intrinsics{Fx: spread * float64(width), Fy: spread * float64(height), Cx: float64(width) / 2, Cy: float64(height) / 2}
	if random.IntN(8) == 0 {
		f.Intrinsics.Distortion = depth.Distortion{Lens: depth.BrownConrady, Coefficients: [8]float64{random.NormFloat64(), random.NormFloat64()}}
	}
	for patch := range 1 + random.IntN(30) {
		left, top := random.IntN(width)*min(patch, 1), random.IntN(height)*min(patch, 1)
		base, slope, noise := 4*random.Float64()/f.Unit, random.NormFloat64()/float64(height), random.Float64()*float64(random.IntN(3)/2)
		for v := top; v < height; v++ {
			for u := left; u < width; u++ {
				f.Row(v)[u] = uint16(int(base * (1 + slope*float64(v-top) + noise*random.Float64())))
			}
		}
	}
	return f
}

func TestBothKernelsGiveOneSummaryOfAnyFrame(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 60 {
		options := summarize.DefaultOptions()
		options.Width, options.Height, options.Range = 0.05+4*random.Float64()*random.Float64(), 0.1+3*random.Float64(), 1.5+18.5*random.Float64()
		options.Offset = summarize.Offset{Forward: -random.Float64(), Left: random.Float64() - 0.5, Yaw: 360 * math.Pow(random.Float64()-0.5, 3)}
		if random.IntN(2) == 0 {
			options.Mount = summarize.Mount{Height: 0.01 + 2*random.Float64(), Pitch: 180*random.Float64() - 90, Roll: 360*random.Float64() - 180}
			options.Mask = []summarize.Region{{Top: 0.8, Right: 0.5, Bottom: 1}}
		}
		fast := newSummarizer(t, func(o *summarize.Options) { *o = options })
		plain := newSummarizer(t, func(o *summarize.Options) { *o = options; o.Portable = true })
		for range 5 {
			frame := randomFrame(random)
			for range 3 {
				pose := depth.Report{Pose: &depth.Pose{X: random.NormFloat64() / 4, Theta: random.NormFloat64() / 4}}
				fast.Report(pose)
				plain.Report(pose)
				if diff := cmp.Diff(summarise(t, plain, frame), summarise(t, fast, frame)); diff != "" {
					t.Fatalf("%dx%d with %+v:\n%s", frame.Width, frame.Height, options, diff)
				}
			}
			if view := fast.View(frame); len(view.Classes) != frame.Width*frame.Height {
				t.Fatalf("the view of %dx%d has %d classes", frame.Width, frame.Height, len(view.Classes))
			}
		}
	}
}

func TestAFrameAllocatesNothing(t *testing.T) {
	// The count takes in the runtime's own goroutines. What the frames allocate would be in every one.
	frames, pose, counts := gallery(424, 240, 20), new(depth.Pose), make([]float64, 3)
	for attempt := range counts {
		s := newSummarizer(t)
		s.Report(depth.Report{Waypoint: "fossil hall", Progress: new(0.6)})
		counts[attempt] = testing.AllocsPerRun(1, func() {
			for i, frame := range frames {
				pose.X = 0.015 * float64(i)
				s.Report(depth.Report{Pose: pose})
				if _, err := s.Frame(frame); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
	if !slices.Contains(counts, 0) {
		t.Errorf("%d frames allocate %v times", len(frames), counts)
	}
}
