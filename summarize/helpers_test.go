package summarize_test

import (
	"encoding/json"
	"math"
	"slices"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func newSummarizer(tb testing.TB, changes ...func(*summarize.Options)) *summarize.Summarizer {
	tb.Helper()
	options := summarize.DefaultOptions()
	for _, change := range changes {
		change(&options)
	}
	s, err := summarize.New(options)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

// summarise returns a frame's summary, having checked what holds for every summary.
func summarise(tb testing.TB, s *summarize.Summarizer, frame *depth.Frame) *summarize.Summary {
	tb.Helper()
	got, err := s.Frame(frame)
	if err != nil {
		tb.Fatal(err)
	}
	encoded, err := json.Marshal(got)
	if err != nil {
		tb.Fatal(err)
	}
	for rule, holds := range map[string]bool{
		"at most 2 KB":     len(encoded) <= 2048,
		"a short sentence": utf8.Valid(got.Sentence) && utf8.RuneCount(got.Sentence) <= summarize.MaxSentence,
		"lists, not null":  got.Obstacles != nil && got.Gaps != nil,
		"few obstacles":    len(got.Obstacles) <= summarize.MaxObstacles,
		"nearest first": slices.IsSortedFunc(got.Obstacles, func(a, b summarize.Obstacle) int {
			return int(1000 * (a.Distance - b.Distance))
		}),
		"what ends the way is listed": slices.ContainsFunc(got.Obstacles, inTheWay) ||
			got.Ahead.Until == summarize.UntilRange || got.Ahead.Until == summarize.UntilUnknown,
		"no haste without a floor": got.Ahead.Blind > 0 && got.Floor.Confirmed || got.Decision != summarize.Proceed,
	} {
		if !holds {
			tb.Fatalf("want %s: %s", rule, encoded)
		}
	}
	return got.Clone()
}

func inTheWay(o summarize.Obstacle) bool { return o.Direction == summarize.InTheWay }

// ahead returns the nearest obstacle in the robot's way.
func ahead(tb testing.TB, summary *summarize.Summary) summarize.Obstacle {
	tb.Helper()
	i := slices.IndexFunc(summary.Obstacles, inTheWay)
	if i < 0 {
		tb.Fatalf("nothing is ahead: %s %+v", summary.Sentence, summary.Obstacles)
	}
	return summary.Obstacles[i]
}

// rig is a simulated camera with the summarizer that it feeds.
type rig struct {
	*summarize.Summarizer
	tb       testing.TB
	renderer *sim.Renderer
	now      time.Time
	poses    bool // the robot reports its pose before each frame
	events   []summarize.Event
}

// The camera of most tests is small, and so quick to render.
func testCamera() sim.Camera { return sim.NewCamera(424, 240, sim.Mount{Height: 0.6, Pitch: 12}) }

func newRig(tb testing.TB, camera sim.Camera, changes ...func(*summarize.Options)) *rig {
	tb.Helper()
	return &rig{
		Summarizer: newSummarizer(tb, changes...), tb: tb, renderer: sim.NewRenderer(camera, 1),
		now: time.Date(2027, 1, 2, 10, 0, 0, 0, time.UTC),
	}
}

// mounted tells the summarizer the test camera's mount, so that the floor is more than assumed.
func mounted(o *summarize.Options) { o.Mount = summarize.Mount{Height: 0.6, Pitch: 12} }

// look summarises the things, in a hall, from a pose. Frames are a tenth of a second apart.
func (r *rig) look(pose depth.Pose, things ...sim.Thing) *summarize.Summary {
	r.tb.Helper()
	if r.poses {
		r.Report(depth.Report{Pose: new(body.BaseAt(pose))})
	}
	return r.show(r.renderer.Render(sim.Room{Things: append(sim.Walls(-4, -7, 8, 7), things...)}, pose))
}

func (r *rig) show(frame *depth.Frame) *summarize.Summary {
	r.tb.Helper()
	r.now = r.now.Add(100 * time.Millisecond)
	frame.Time = r.now
	got := summarise(r.tb, r.Summarizer, frame)
	r.events = append(r.events, r.Events()...)
	return got
}

// told returns the kinds of the events so far.
func (r *rig) told() (kinds []summarize.EventKind) {
	for _, event := range r.events {
		kinds = append(kinds, event.Kind)
	}
	return kinds
}

var (
	start depth.Pose
	body  = sim.Body{Width: 0.6, Height: 1.5}
)

// wantAhead checks the way against a true distance, allowing for the camera's noise.
func wantAhead(tb testing.TB, got *summarize.Summary, free float64, until summarize.Limit) {
	tb.Helper()
	if got.Ahead.Until != until || got.Ahead.Free > 1.04*free+0.08 || got.Ahead.Free < 0.96*free-0.18 {
		tb.Errorf("ahead is %+v, want %.2f m until %s: %s", got.Ahead, free, until, got.Sentence)
	}
}

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }
