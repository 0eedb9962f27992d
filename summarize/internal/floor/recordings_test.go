package floor

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

// labelled is a real frame with its model-labelled floor.
type labelled struct {
	File       string
	Intrinsics [4]float64
	Unit       float64 `json:"depth_unit"`
	Floor      struct{ Height, Pitch, Roll float64 }
}

func labelledFrames(tb testing.TB) []labelled {
	tb.Helper()
	data, err := os.ReadFile(testenv.Data(tb, "recordings", "expected.jsonl"))
	if err != nil {
		tb.Fatal(err)
	}
	var all []labelled
	for line := range bytes.Lines(data) {
		var l labelled
		if err := json.Unmarshal(line, &l); err != nil {
			tb.Fatal(err)
		}
		all = append(all, l)
	}
	return all
}

func (l labelled) frame(tb testing.TB) *depth.Frame {
	tb.Helper()
	data, err := os.ReadFile(testenv.Data(tb, "recordings", l.File))
	if err != nil {
		tb.Fatal(err)
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		tb.Fatal(err)
	}
	grey := decoded.(*image.Gray16)
	f := &depth.Frame{Unit: l.Unit, Intrinsics: depth.Intrinsics{Fx: l.Intrinsics[0], Fy: l.Intrinsics[1], Cx: l.Intrinsics[2], Cy: l.Intrinsics[3]}}
	if err := f.Resize(grey.Rect.Dx(), grey.Rect.Dy()); err != nil {
		tb.Fatal(err)
	}
	for i := range f.Pix {
		f.Pix[i] = binary.BigEndian.Uint16(grey.Pix[2*i:])
	}
	return f
}

func TestLabelledFloors(t *testing.T) {
	for _, l := range labelledFrames(t) {
		got := NewTracker(Options{}).Update(l.frame(t))
		height, pitch, roll := got.Pose()
		if got.Source != Fitted || math.Abs(height-l.Floor.Height) > 0.06 || math.Abs(pitch-l.Floor.Pitch) > 2.5 || math.Abs(roll-l.Floor.Roll) > 2.5 {
			t.Errorf("%s: source %d, %.2f m, pitch %.1f, roll %.1f; want %+v", l.File, got.Source, height, pitch, roll, l.Floor)
		}
	}
}

func TestPeopleAreNoFloor(t *testing.T) {
	files, err := filepath.Glob(testenv.Data(t, "recordings", "d435-two-people", "depth", "*.png"))
	if err != nil || len(files) == 0 {
		t.Fatal("no frames: ", err)
	}
	level := FromPose(1, 0, 0)
	for _, file := range files {
		name := filepath.Join("d435-two-people", "depth", filepath.Base(file))
		frame := labelled{File: name, Intrinsics: [4]float64{617.25, 617.55, 317.39, 245.98}, Unit: 0.001}.frame(t)
		alone, mounted := NewTracker(Options{}).Update(frame), NewTracker(Options{Mount: &level}).Update(frame)
		if alone.Source != None || mounted.Source != Mount {
			t.Errorf("%s: source %d, and %d with a mount", name, alone.Source, mounted.Source)
		}
	}
}

// alter returns what another camera in the same place might have given: a part of a frame, at the
// same or half the resolution, perhaps mirrored and with holes. It returns the floor to match.
func alter(random *rand.Rand, f *depth.Frame, floor Plane) (*depth.Frame, Plane) {
	left, top := random.IntN(f.Width/4), random.IntN(f.Height/4)
	right, bottom := f.Width-random.IntN(f.Width/4), f.Height-random.IntN(f.Height/6)
	step, mirrored, in := 1+random.IntN(2), random.IntN(2) == 0, f.Intrinsics
	width, height, scale := (right-left)/step, (bottom-top)/step, float64(step)
	part := &depth.Frame{Pix: make([]uint16, width*height), Width: width, Height: height, Stride: width, Unit: f.Unit}
	part.Intrinsics = depth.Intrinsics{Fx: in.Fx / scale, Fy: in.Fy / scale, Cx: (in.Cx - float64(left)) / scale, Cy: (in.Cy - float64(top)) / scale}
	for v := range height {
		for u := range width {
			part.Row(v)[u] = f.Row(top + v*step)[left+u*step]
		}
		if mirrored {
			slices.Reverse(part.Row(v))
		}
	}
	if mirrored {
		part.Intrinsics.Cx, floor.Down.X = float64(width-1)-part.Intrinsics.Cx, -floor.Down.X
	}
	const holeWidth, holeHeight = 12, 4
	for range random.IntN(width * height / (2 * holeWidth * holeHeight)) {
		u, v := random.IntN(width-holeWidth), random.IntN(height-holeHeight)
		for row := range holeHeight {
			clear(part.Row(v + row)[u:][:holeWidth])
		}
	}
	return part, floor
}

// shareOn returns how much of a pinhole frame lies within 3 cm of a plane.
func shareOn(f *depth.Frame, plane Plane) float64 {
	count := 0
	for i, reading := range f.Pix {
		x, y := f.Intrinsics.Ray(float64(i%f.Width), float64(i/f.Width))
		if _, _, up := plane.Level(Vector{x, y, 1}.times(float64(reading) * f.Unit)); math.Abs(up) < 0.03 {
			count++
		}
	}
	return float64(count) / float64(len(f.Pix))
}

// A part of a real floor leans more than the whole, so this asks only that it is the same surface.
func TestAlteredFloors(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, l := range labelledFrames(t) {
		whole := l.frame(t)
		for trial := range 20 {
			frame, want := alter(random, whole, FromPose(l.Floor.Height, l.Floor.Pitch, l.Floor.Roll))
			share := shareOn(frame, want)
			got := NewTracker(Options{}).Update(frame)
			if got.Source != Fitted && share < 0.15 {
				continue
			}
			if got.Source != Fitted || math.Abs(got.Height-want.Height) > 0.06+0.06*want.Height || tiltedBy(got.Plane, want, 5) {
				height, pitch, roll := got.Pose()
				t.Errorf("%s, trial %d, %.0f%% floor: source %d, %.2f m, pitch %.1f, roll %.1f; want %+v", l.File, trial, 100*share, got.Source, height, pitch, roll, l.Floor)
			}
		}
	}
}

// BenchmarkSearch is a full search of each labelled frame in turn.
func BenchmarkSearch(b *testing.B) {
	var frames []*depth.Frame
	var trackers []*Tracker
	for _, l := range labelledFrames(b) {
		frames, trackers = append(frames, l.frame(b)), append(trackers, NewTracker(Options{}))
	}
	for i := 0; b.Loop(); i = (i + 1) % len(frames) {
		trackers[i].lock, trackers[i].inView = lock{}, true
		trackers[i].Update(frames[i])
	}
}
