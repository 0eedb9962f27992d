package summarize_test

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/recording"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/summarize"
)

// load returns up to limit frames of a real recording.
func load(tb testing.TB, path string, calibration depth.Calibration, limit int) (frames []*depth.Frame) {
	tb.Helper()
	source, err := recording.Open(testenv.Data(tb, "recordings", path), recording.Options{Calibration: calibration})
	if err != nil {
		tb.Fatal(err)
	}
	defer source.Close()
	for len(frames) < limit {
		reading, err := source.Next(tb.Context())
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			tb.Fatal(err)
		}
		if reading.Frame != nil {
			frames = append(frames, reading.Frame.Clone())
		}
	}
	return frames
}

func loadLab(tb testing.TB) []*depth.Frame {
	in := depth.Intrinsics{Fx: 383.83, Fy: 383.83, Cx: 321.74, Cy: 236.84}
	return load(tb, "aims-realsense-lab/depth", depth.Calibration{Intrinsics: in}, 30)
}

func loadTwoPeople(tb testing.TB) []*depth.Frame {
	in := depth.Intrinsics{Fx: 617.25, Fy: 617.55, Cx: 317.39, Cy: 245.98}
	return load(tb, "d435-two-people/depth", depth.Calibration{Intrinsics: in}, 100)
}

func TestLabelledFrames(t *testing.T) {
	file, err := os.Open(testenv.Data(t, "recordings", "expected.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for labels := json.NewDecoder(file); labels.More(); {
		var want struct {
			File       string
			Intrinsics [4]float64
			Unit       float64 `json:"depth_unit"`
			Floor      summarize.Floor
			Free       [2]float64
		}
		if err := labels.Decode(&want); err != nil {
			t.Fatal(err)
		}
		in := depth.Intrinsics{Fx: want.Intrinsics[0], Fy: want.Intrinsics[1], Cx: want.Intrinsics[2], Cy: want.Intrinsics[3]}
		frame := load(t, want.File, depth.Calibration{Intrinsics: in, Unit: want.Unit}, 1)[0]
		got := summarise(t, newSummarizer(t), frame)
		if got.Ahead.Free < want.Free[0] || got.Ahead.Free > want.Free[1] {
			t.Errorf("%s: ahead is %+v, want free within %v", want.File, got.Ahead, want.Free)
		}
		if math.Abs(got.Floor.Height-want.Floor.Height) > 0.06 ||
			max(math.Abs(got.Floor.Pitch-want.Floor.Pitch), math.Abs(got.Floor.Roll-want.Floor.Roll)) > 2.5 {
			t.Errorf("%s: the floor is %+v, want %+v", want.File, got.Floor, want.Floor)
		}
		if slices.ContainsFunc(got.Obstacles, func(o summarize.Obstacle) bool {
			return o.Type == summarize.Drop && o.Direction == summarize.InTheWay
		}) {
			t.Errorf("%s: a drop ahead in %+v", want.File, got.Obstacles)
		}
	}
}

func TestTheStandKeepsItsID(t *testing.T) {
	s, id := newSummarizer(t), 0
	for i, frame := range loadLab(t) {
		got := summarise(t, s, frame)
		// The robot brushes past a chair, which is then remembered beside its front.
		got.Obstacles = slices.DeleteFunc(got.Obstacles, func(o summarize.Obstacle) bool { return o.Bearing < -30 })
		stand := ahead(t, got)
		if i == 0 {
			id = stand.ID
		}
		if stand.ID != id {
			t.Fatalf("frame %d: the stand is %+v, want id %d", i, stand, id)
		}
	}
}

func TestTwoPeopleGiveASteadyDecision(t *testing.T) {
	s := newSummarizer(t, func(o *summarize.Options) { o.Mount.Height = 1 })
	var decisions []summarize.Decision
	for i, frame := range loadTwoPeople(t) {
		got := summarise(t, s, frame)
		if len(got.Obstacles) == 0 || math.Abs(got.Obstacles[0].Distance-2) > 0.35 {
			t.Errorf("frame %d: the obstacles are %+v, want the nearest at about 2 m", i, got.Obstacles)
		}
		decisions = append(decisions, got.Decision)
	}
	if changes := slices.Compact(decisions); len(changes) > 2 {
		t.Errorf("the decisions are %q, want at most one change", changes)
	}
}

func TestUnrelatedFramesDoNotPolluteEachOther(t *testing.T) {
	in := depth.Intrinsics{Fx: 617.25, Fy: 617.55, Cx: 317.39, Cy: 245.98}
	s := newSummarizer(t)
	for _, frame := range load(t, "d435-low-boxes/depth", depth.Calibration{Intrinsics: in}, 100) {
		got, alone := summarise(t, s, frame), summarise(t, newSummarizer(t), frame)
		if !near(got.Ahead.Free, alone.Ahead.Free, 0.05) || strings.Contains(got.Sentence.String(), "remembered") {
			t.Errorf("%s reads %q, but alone %q", frame.Name, got.Sentence, alone.Sentence)
		}
	}
}
