package floor

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"image"
	"image/png"
	"math"
	"os"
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
