package summarize_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// gallery returns consecutive frames of a drive through a furnished room.
func gallery(width, height, count int) (frames []*depth.Frame) {
	room := sim.Room{Things: append(sim.Walls(-1, -2, 5.5, 2.5),
		sim.Box(2.2, -0.9, 0.5, 0.6, 0.7), sim.Column(3, 0.2, 0.45, 1.75), sim.Box(1.6, 1, 0.3, 0.3, 0.15))}
	room.Things = append(room.Things, sim.Table(3.2, 1.5, 0.8, 1.2, 0.75)...)
	renderer := sim.NewRenderer(sim.NewCamera(width, height, sim.Mount{Height: 0.6, Pitch: 12, Roll: 2}), 1)
	for i := range count {
		frames = append(frames, renderer.Render(room, depth.Pose{X: 0.015 * float64(i), Theta: 0.002 * float64(i)}).Clone())
	}
	return frames
}

// benchmarkPasses reports the time a frame of the fastest pass, which a busy machine disturbs least.
func benchmarkPasses(b *testing.B, frames []*depth.Frame, changes ...func(*summarize.Options)) {
	s, fastest := newSummarizer(b, changes...), time.Duration(math.MaxInt64)
	for b.Loop() {
		start := time.Now()
		for _, frame := range frames {
			if _, err := s.Frame(frame); err != nil {
				b.Fatal(err)
			}
		}
		fastest = min(fastest, time.Since(start))
	}
	b.ReportMetric(1e6*fastest.Seconds()/float64(len(frames)), "µs/frame")
}

func BenchmarkFrame(b *testing.B) {
	b.Run("lab", func(b *testing.B) { benchmarkPasses(b, loadLab(b)) })
	b.Run("people", func(b *testing.B) { benchmarkPasses(b, loadTwoPeople(b)) })
	for _, size := range [][2]int{{424, 240}, {848, 480}, {1280, 720}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) { benchmarkPasses(b, gallery(size[0], size[1], 20)) })
	}
	b.Run("portable", func(b *testing.B) {
		benchmarkPasses(b, gallery(848, 480, 20), func(o *summarize.Options) { o.Portable = true })
	})
}
