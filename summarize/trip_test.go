package summarize_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// The cameras and poses of a trip.
var (
	lowCamera  = sim.Mount{Height: 0.3}
	highCamera = sim.Mount{Height: 1.1, Pitch: 25}
	exactPoses = sim.Poses{Map: true}
	odometry   = sim.Poses{Odom: true, Drift: 1, Period: time.Second / 27}
)

// trip is a robot that moves through a hall, ten frames a second, with its front first at the zero pose.
type trip struct {
	*summarize.Summarizer
	tb       testing.TB
	body     sim.Body
	camera   sim.Camera
	renderer *sim.Renderer
	reporter *sim.Reporter

	walls, things []sim.Thing
	walkers       []sim.Walker
	base          depth.Pose
	frames        int
	events        []summarize.Event
	last          *summarize.Summary

	// Each of these may be nil. tell stands in for Report, before runs ahead of each frame, and watch after it.
	tell   func(depth.Report)
	before func()
	watch  func(*summarize.Summary)
}

// newTrip returns a robot that is told its mount.
func newTrip(tb testing.TB, mount sim.Mount, poses sim.Poses, changes ...func(*summarize.Options)) *trip {
	tb.Helper()
	tr := &trip{tb: tb, camera: sim.NewCamera(424, 240, mount), reporter: sim.NewReporter(poses, 1), walls: sim.Walls(-4, -3.5, 9, 3.5)}
	tr.Summarizer = newSummarizer(tb, func(o *summarize.Options) {
		o.Mount = summarize.Mount{Height: mount.Height, Pitch: mount.Pitch, Roll: mount.Roll}
		for _, change := range changes {
			change(o)
		}
		if tr.body = (sim.Body{Width: o.Width, Height: o.Height, Length: o.Length}); o.Front != nil {
			tr.body.Front = *o.Front
		}
	})
	tr.base, tr.renderer = tr.body.BaseAt(depth.Pose{}), sim.NewRenderer(tr.camera, 1)
	return tr
}

func unmounted(o *summarize.Options) { o.Mount = summarize.Mount{} }

// withBothCameras runs a test with the low camera and with the high one.
func withBothCameras(t *testing.T, test func(*testing.T, sim.Mount)) {
	t.Run("low", func(t *testing.T) { test(t, lowCamera) })
	t.Run("high", func(t *testing.T) { test(t, highCamera) })
}

func (tr *trip) with(things ...sim.Thing) *trip {
	tr.things = things
	return tr
}

func (tr *trip) noise(change func(*sim.Noise)) {
	change(&tr.camera.Noise)
	tr.renderer.Reset(tr.camera, uint64(tr.frames))
}

func (tr *trip) seconds() float64 { return float64(tr.frames) / 10 }
func (tr *trip) now() time.Time {
	return time.Unix(1e9, 0).Add(time.Duration(tr.frames) * time.Second / 10)
}

func (tr *trip) room() sim.Room {
	room := sim.Room{Things: slices.Concat(tr.walls, tr.things)}
	for _, walker := range tr.walkers {
		room.Things = append(room.Things, walker.At(tr.seconds())...)
	}
	return room
}

func (tr *trip) front() depth.Pose { return tr.body.FrontAt(tr.room().Stand(tr.base, tr.body)) }

// free returns the true distance ahead, up to the range.
func (tr *trip) free() float64 {
	free, _ := tr.room().Free(tr.front(), tr.body)
	return min(free, 6)
}

// tick lets a tenth of a second pass, and reports the pose.
func (tr *trip) tick() {
	tr.frames++
	for _, report := range tr.reporter.Move(tr.now(), tr.base) {
		if tr.tell != nil {
			tr.tell(report)
		} else {
			tr.Report(report)
		}
	}
	if tr.before != nil {
		tr.before()
	}
}

func (tr *trip) frame() *summarize.Summary {
	tr.tb.Helper()
	tr.tick()
	return tr.show(tr.renderer.Render(tr.room(), tr.front()))
}

func (tr *trip) show(frame *depth.Frame) *summarize.Summary {
	tr.tb.Helper()
	frame.Time = tr.now()
	tr.last = summarise(tr.tb, tr.Summarizer, frame)
	if tr.events = append(tr.events, tr.Events()...); tr.watch != nil {
		tr.watch(tr.last)
	}
	return tr.last
}

// move drives and turns evenly over some seconds, and returns the last summary.
func (tr *trip) move(seconds, metres, degrees float64) *summarize.Summary {
	tr.tb.Helper()
	frames := math.Ceil(10 * seconds)
	for range int(frames) {
		tr.base.Theta += degrees * math.Pi / 180 / frames
		tr.base = sim.Ahead(tr.base, metres/frames)
		tr.frame()
	}
	return tr.last
}

func (tr *trip) wait(seconds float64) *summarize.Summary { return tr.move(seconds, 0, 0) }
func (tr *trip) drive(metres float64) *summarize.Summary {
	return tr.move(math.Abs(metres)/0.7, metres, 0)
}

func (tr *trip) turn(degrees float64) *summarize.Summary {
	return tr.move(math.Abs(degrees)/57, 0, degrees)
}

// always holds each summary from now on to a rule, and stops at the first that breaks it.
func (tr *trip) always(rule string, holds func(*summarize.Summary) bool) {
	earlier := tr.watch
	tr.watch = func(got *summarize.Summary) {
		if !holds(got) {
			tr.tb.Fatalf("after %.1f s, with %.2f m free, want %s: %+v, %s: %s %+v", tr.seconds(), tr.free(), rule, got.Ahead, got.Decision, got.Sentence, got.Obstacles)
		}
		if earlier != nil {
			earlier(got)
		}
	}
}

func (tr *trip) neverOverstates() {
	tr.always("no more than is free", func(got *summarize.Summary) bool { return got.Ahead.Free <= 1.04*tr.free()+0.08 })
}

func (tr *trip) neverUnderstates() {
	tr.always("all that is free", func(got *summarize.Summary) bool { return got.Ahead.Free >= 0.96*min(tr.free(), 3)-0.18 })
}

// isReal reports whether an obstacle is listed near something that is there.
func (tr *trip) isReal(o summarize.Obstacle) bool {
	place := tr.front()
	place.Theta += o.Bearing * math.Pi / 180
	place = sim.Ahead(place, o.Distance)
	return slices.ContainsFunc(tr.room().Things, func(t sim.Thing) bool {
		return !t.Ground && t.Distance(place.X, place.Y) < 0.2+0.06*o.Distance+1.4*min(o.Age, 0.5)
	})
}

func (tr *trip) listsOnlyWhatIsThere() {
	tr.always("nothing listed that is not there", func(got *summarize.Summary) bool {
		return !slices.ContainsFunc(got.Obstacles, func(o summarize.Obstacle) bool { return !tr.isReal(o) })
	})
}

// wantClear checks that the way is free as far as it counts, and that nothing is listed in it there.
func wantClear(tb testing.TB, got *summarize.Summary) {
	tb.Helper()
	if got.Ahead.Free < 2.7 || got.Decision != summarize.Proceed {
		tb.Errorf("want a clear way, got %+v, %s: %s", got.Ahead, got.Decision, got.Sentence)
	}
}

func goesOn(got *summarize.Summary) bool {
	return got.Decision == summarize.Proceed || got.Decision == summarize.SlowDown
}

func hasDrop(got *summarize.Summary) bool {
	return got.Ahead.Until == summarize.UntilDrop || slices.ContainsFunc(got.Obstacles, func(o summarize.Obstacle) bool { return o.Type == summarize.Drop })
}

func people(got *summarize.Summary) (count int) {
	for _, o := range got.Obstacles {
		if o.PersonSized && o.Type != summarize.Wall {
			count++
		}
	}
	return count
}

// standing returns an adult at a place, who faces the origin's side of the hall.
func standing(x, y float64) []sim.Thing {
	return sim.Person(depth.Pose{X: x, Y: y, Theta: math.Pi}, 1.7)
}

func walking(speed float64, path ...sim.Point) sim.Walker {
	return sim.Walker{Height: 1.7, Speed: speed, Path: path}
}

func lowBoxAt(x, y float64) sim.Thing { return sim.Box(x, y, 0.25, 0.3, 0.15) }

// shopAisle returns clutter on both sides of an aisle 1.3 m wide.
func shopAisle() []sim.Thing {
	return slices.Concat(sim.Chair(1.2, 0.9), sim.Chair(3.1, -0.9), sim.Table(2.2, 1.1, 1.2, 0.8, 0.75), []sim.Thing{
		sim.Box(1, -1, 0.6, 0.6, 1.2), sim.Box(2, -1.1, 0.5, 0.5, 0.4).Turned(30), sim.Column(4.2, 0.9, 0.4, 1.8), sim.Box(4.6, -1, 1.5, 0.6, 1.6),
	})
}
