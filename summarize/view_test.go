package summarize_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func TestAMomentOutlastsLaterFrames(t *testing.T) {
	tr := newTrip(t, highCamera, exactPoses).with(sim.Ramp(1, 0, 3, 3, 0, 0.25), sim.Box(2, 1.9, 0.4, 0.4, 1))
	tr.drive(0.3)
	tr.tick()
	frame := tr.renderer.Render(tr.room(), tr.front())
	tr.show(frame)
	var moment summarize.Moment
	tr.CopyMoment(&moment, frame)
	want := moment.View()
	tr.drive(1)
	tr.turn(40)
	if !cmp.Equal(want, moment.View(), cmp.Comparer(func(a, b []summarize.Class) bool { return string(a) == string(b) })) {
		t.Error("its view has changed")
	}
}

func TestWhatIsPresumedIsOnTheMapAsUnknown(t *testing.T) {
	tr := newTrip(t, sim.Mount{Height: 0.3, Pitch: 24}, exactPoses).with(sim.Table(2, 0, 0.7, 1.2, 0.75)...)
	tr.drive(1.2)
	if !slices.ContainsFunc(tr.view().Points, func(p summarize.Point) bool { return p.Class == summarize.ClassUnknown && p.Y*p.Y < 0.1 }) {
		t.Error("nothing is between the table's legs")
	}
}

func TestLittleFloorIsDrawnBehindAFarWall(t *testing.T) {
	withBothCameras(t, func(t *testing.T, mount sim.Mount) {
		tr := newTrip(t, mount, exactPoses).with(sim.Wall(4.55, -3.5, 4.55, 3.5))
		tr.wait(3)
		behind := slices.DeleteFunc(tr.view().Points, func(p summarize.Point) bool { return p.Class != summarize.ClassFloor || p.X < 4.7 })
		if len(behind) > 20 {
			t.Errorf("%d cells are floor, such as %+v", len(behind), behind[0])
		}
	})
}

// view returns that of one more frame.
func (tr *trip) view() *summarize.View {
	tr.tick()
	frame := tr.renderer.Render(tr.room(), tr.front())
	tr.show(frame)
	return tr.View(frame)
}

func TestTheLabelsAreTheSentencesAndLieOnTheirThings(t *testing.T) {
	tr := newTrip(t, highCamera, exactPoses).with(sim.Box(2, 0, 0.4, 0.4, 0.8), sim.Box(2.5, 1.2, 0.4, 0.4, 0.2), sim.Box(3, -1.3, 0.4, 0.4, 1))
	tr.wait(1)
	tr.tick()
	frame := tr.renderer.Render(tr.room(), tr.front())
	sentence, view := strings.ToLower(tr.show(frame).Sentence.String()), tr.View(frame)
	if len(view.Labels) != 3 {
		t.Fatalf("%q has the labels %+v", sentence, view.Labels)
	}
	for i, label := range view.Labels {
		x, y, _ := tr.renderer.Point(label.Pixel.Y*frame.Width + label.Pixel.X)
		onMap, inImage := tr.things[i].Distance(float64(label.At.X), float64(label.At.Y)), tr.things[i].Distance(x, y)
		if !strings.Contains(sentence, label.Words) || label.EndsWay != (i == 0) || !label.InView || onMap > 0.1 || inImage > 0.3 {
			t.Errorf("%q has the label %+v, %.2f m from its thing on the map and %.2f m in the image", sentence, label, onMap, inImage)
		}
	}
}

// BenchmarkCopyMoment is what a look costs the hot loop.
func BenchmarkCopyMoment(b *testing.B) {
	s := newSummarizer(b, func(*summarize.Options) {})
	frame := sim.NewRenderer(sim.NewCamera(848, 480, highCamera), 1).Render(sim.Room{Things: shopAisle()}, depth.Pose{})
	summarise(b, s, frame)
	var moment summarize.Moment
	b.Run("copy", func(b *testing.B) {
		for b.Loop() {
			s.CopyMoment(&moment, frame)
		}
	})
	b.Run("view", func(b *testing.B) {
		for b.Loop() {
			s.View(frame)
		}
	})
}
