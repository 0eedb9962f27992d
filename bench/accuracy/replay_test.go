package accuracy

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func TestQuickDrivesMeetTheTargets(t *testing.T) {
	for seed, scenes := range [][]string{{"low-box", "follow"}, {"turn-back", "passer-by"}, {"table", "lidar"}} {
		plan := Plan{Seed: uint64(seed), Scenes: scenes, Poses: []string{withOdometry, "late-frames", "localised", withoutPoses}, Runs: 2}
		marks, err := Replay(t.Context(), plan, func(Moment, *Trial) error { return nil }, func(int) {})
		if err != nil {
			t.Fatal(err)
		}
		var table strings.Builder
		if err := errors.Join(marks.WriteText(&table, 3), marks.Check()); err != nil {
			t.Errorf("seed %d: %v\n%s", seed, err, &table)
		}
	}
}

// The marks mean something only if the truth earns them and each kind of wrong answer does not.
func TestWrongSummariesFail(t *testing.T) {
	scenes, poses, err := Plan{Scenes: []string{"low-box"}, Poses: []string{withoutPoses}}.kinds()
	if err != nil {
		t.Fatal(err)
	}
	listing := func(o summarize.Obstacle) func(*summarize.Summary) {
		return func(s *summarize.Summary) { s.Obstacles = append(s.Obstacles, o) }
	}
	for name, c := range map[string]struct {
		spoil func(*summarize.Summary)
		want  []Fault
	}{
		"the truth": {func(*summarize.Summary) {}, nil},
		"forgets what leaves the view": {func(s *summarize.Summary) {
			if s.Ahead.Free < 0.5 {
				s.Ahead.Free = 6
			}
		}, []Fault{OverstatedNear, Overstated}},
		"always unknown":       {func(s *summarize.Summary) { s.Ahead = summarize.Ahead{Until: summarize.UntilUnknown} }, []Fault{Understated}},
		"always stops":         {func(s *summarize.Summary) { s.Decision = summarize.Stop }, []Fault{FalseStop}},
		"lists a ghost":        {listing(summarize.Obstacle{Distance: 0.5, Bearing: 20}), []Fault{NotThere}},
		"calls the box a drop": {func(s *summarize.Summary) { s.Obstacles[0].Type = summarize.Drop }, []Fault{NotThere}},
	} {
		drive := replay{seed: 1, scene: scenes[0], run: 1, poses: poses, tamper: func(s *summarize.Summary, truth Bounds) {
			s.Ahead, s.Decision = summarize.Ahead{Free: truth.Free, Until: summarize.UntilObstacle}, summarize.SlowDown
			s.Obstacles = []summarize.Obstacle{{Distance: truth.Free}}
			c.spoil(s)
		}}
		marks, err := drive.mark(t.Context(), new(sim.Renderer), func(Moment, *Trial) error { return nil })
		if err != nil {
			t.Fatal(err)
		}
		marks.Total = marks.Poses[0]
		var got []Fault
		for _, target := range targets() {
			if marks.Total.Faults[target.fault] > 0 {
				got = append(got, target.fault)
			}
		}
		if !slices.Equal(got, c.want) || (marks.Check() == nil) != (c.want == nil) {
			t.Errorf("%s: got %v, want %v", name, marks.Total, c.want)
		}
	}
}

func TestWitnessHoldsOnlyWhatWasSeen(t *testing.T) {
	high := sim.Mount{Height: 1.2, Pitch: 25}
	walker := sim.Walker{Height: 1.7, Speed: 1, Path: []sim.Point{{}, {X: 9}}}
	const midStride = 0.325 + 0.65 // seconds, with a heel 0.355 m behind the hips
	for _, c := range []struct {
		name   string
		things []sim.Thing
		people []sim.Thing
		from   []float64 // where the front is, along x, in each frame
		want   Bounds
	}{
		{"in view", []sim.Thing{sim.Box(2, 0, 0.2, 0.3, 0.2)}, nil, []float64{0}, Bounds{2, 2, 2, 2}},
		{"never in view", []sim.Thing{sim.Box(2, 0, 0.2, 0.3, 0.2)}, nil, []float64{1.7}, Bounds{0.3, 6, 0.3, 0.3}},
		{"seen, and now under the view", []sim.Thing{sim.Box(2, 0, 0.2, 0.3, 0.2)}, nil, []float64{0, 1.7}, Bounds{0.3, 0.3, 0.3, 0.3}},
		{"too low to tell at that distance", []sim.Thing{sim.Box(4, 0, 0.5, 0.5, 0.1)}, nil, []float64{0}, Bounds{4, 6, 4, 4}},
		{"grazes the lane", []sim.Thing{sim.Box(2, 0.48, 0.2, 0.4, 1)}, nil, []float64{0}, Bounds{2, 6, 2, 2}},
		{"just beside the lane", []sim.Thing{sim.Box(2, 0.52, 0.2, 0.4, 1)}, nil, []float64{0}, Bounds{6, 6, 2, 2}},
		{"a step down", []sim.Thing{sim.StepDown(2, 0.17)}, nil, []float64{0}, Bounds{2, 2, 2, 2}},
		{"black, with its foot under the view", []sim.Thing{sim.Box(2, 0, 0.3, 0.5, 1).Darkened()}, nil, []float64{0, 1.5}, Bounds{0.5, 0.5, 0.5, 0}},
		{"a heel in view", nil, walker.At(midStride), []float64{-1}, Bounds{1.62, 1.67, 1.62, 1.62}},
		{"a heel under the view", nil, walker.At(midStride), []float64{0.35}, Bounds{0.27, 0.42, 0.27, 0.27}},
	} {
		setup := &Setup{Room: sim.Room{Things: c.things}, Camera: sim.NewCamera(424, 240, high), Options: summarize.DefaultOptions()}
		room := sim.Room{Things: slices.Concat(c.things, c.people)}
		renderer, w := sim.NewRenderer(setup.Camera, 1), newWitness(setup, len(c.people)/sim.PersonParts)
		var got Bounds
		for _, x := range c.from {
			front := depth.Pose{X: x}
			renderer.Render(room, front)
			w.nextFrame()
			w.lookThrough(renderer, room, front)
			got = w.bounds(room, front)
		}
		if max(math.Abs(got.Free-c.want.Free), math.Abs(got.Most-c.want.Most), math.Abs(got.Least-c.want.Least), math.Abs(got.Visible-c.want.Visible)) > 0.03 {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

// A scene that never brings its subject near would be passed too easily.
func TestScriptsComeCloseAndTouchNothing(t *testing.T) {
	passing := []string{"doorway", "shop", "ramp-up", "ramp-down", "follow", "passer-by", "oncoming", "crowd", "flying-pixels", "blinking"}
	for _, kind := range sceneKinds() {
		for run := range 4 {
			s, nearest := newScript(1, kind, run), math.Inf(1)
			if err := s.Options.Validate(); err != nil {
				t.Fatalf("%s, run %d: %v", kind, run, err)
			}
			for _, now := range s.play() {
				front := s.body().FrontAt(now.base)
				if hit := touched(now.room, front, s.body()); hit >= 0 {
					t.Fatalf("%s, run %d: the robot at %+v touches a %v", kind, run, front, now.room.Things[hit])
				}
				free, _ := now.room.Free(front, s.body())
				nearest = min(nearest, free)
			}
			if nearest > 0.5 && !slices.Contains(passing, kind.name) {
				t.Errorf("%s, run %d: the robot comes no nearer than %.2f m", kind, run, nearest)
			}
		}
	}
}

func TestOneBadKindMissesTheTarget(t *testing.T) {
	mark := func(kind string, frames, understated int) *Mark {
		return &Mark{Kind: kind, Frames: frames, Faults: map[Fault]int{Understated: understated}}
	}
	if err := (&Marks{Total: mark("all", 1000, 20), Scenes: []*Mark{mark("rope", 100, 10)}}).Check(); err != nil {
		t.Error(err)
	}
	if err := (&Marks{Total: mark("all", 1000, 20), Scenes: []*Mark{mark("rope", 100, 11)}}).Check(); err == nil || !strings.Contains(err.Error(), "rope") {
		t.Errorf("got %v", err)
	}
}
