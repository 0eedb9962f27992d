package places_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
)

var (
	body     = sim.Body{Width: 0.6, Height: 1.5}
	mount    = sim.Mount{Height: 1, Pitch: 22}
	onMap    = sim.Poses{Map: true}
	odometry = sim.Poses{Odom: true, Drift: 1}
)

// robot drives through a room at ten frames a second, with its base first at the origin.
type robot struct {
	*places.Map
	tb         testing.TB
	options    summarize.Options
	poses      sim.Poses
	summarizer *summarize.Summarizer
	renderer   *sim.Renderer
	reporter   *sim.Reporter
	lidar      *sim.Scanner // may be nil

	things  []sim.Thing
	walkers []sim.Walker
	base    depth.Pose
	frames  int
	events  []summarize.Event // of the places alone
	told    []summarize.Event // and the summarizer's too
	last    *summarize.Summary
	alter   func(*depth.Report) // may be nil
}

func newRobot(tb testing.TB, poses sim.Poses, things ...sim.Thing) *robot {
	r := &robot{tb: tb, options: summarize.DefaultOptions(), poses: poses, things: things, renderer: sim.NewRenderer(sim.NewCamera(320, 180, mount), 1)}
	r.options.Mount = summarize.Mount{Height: mount.Height, Pitch: mount.Pitch}
	r.start()
	return r
}

// start begins a run with nothing remembered.
func (r *robot) start() {
	var err error
	if r.summarizer, err = summarize.New(r.options); err != nil {
		r.tb.Fatal(err)
	}
	r.Map, r.reporter = places.New(r.options), sim.NewReporter(r.poses, 1)
}

// restart saves the places, and begins a run with them an hour later, at the origin.
func (r *robot) restart(things ...sim.Thing) {
	r.Unsaved(places.Touched)
	old := r.Map
	r.start()
	r.Adopt(old.Index())
	for id, record := range old.Saved() {
		if added, err := r.Add(id, record); !added {
			r.tb.Fatalf("tile %s was not added: %v", id, err)
		}
	}
	r.Prepare()
	r.things, r.base, r.frames, r.events = things, depth.Pose{}, r.frames+36000, nil
}

func (r *robot) now() time.Time {
	return time.Unix(1e9, 0).Add(time.Duration(r.frames) * time.Second / 10)
}

func (r *robot) move(seconds, metres, degrees float64) {
	frames := math.Ceil(10 * seconds)
	for range int(frames) {
		r.base.Theta += degrees * math.Pi / 180 / frames
		r.base, r.frames = sim.Ahead(r.base, metres/frames), r.frames+1
		for _, report := range r.reporter.Move(r.now(), r.base) {
			if r.alter != nil {
				r.alter(&report)
			}
			r.summarizer.Report(report)
		}
		room := sim.Room{Things: slices.Clip(r.things)}
		for _, walker := range r.walkers {
			room.Things = append(room.Things, walker.At(float64(r.frames)/10)...)
		}
		if r.lidar != nil {
			scan := r.lidar.Scan(room, body.FrontAt(r.base))
			scan.Time, scan.Sensor = r.now(), "lidar"
			if _, err := r.summarizer.Scan(scan); err != nil {
				r.tb.Fatal(err)
			}
		}
		frame := r.renderer.Render(room, body.FrontAt(r.base))
		frame.Time = r.now()
		r.see(frame)
	}
}

func (r *robot) see(frame *depth.Frame) {
	var err error
	if r.last, err = r.summarizer.Frame(frame); err != nil {
		r.tb.Fatal(err)
	}
	found := r.Follow(r.summarizer)
	r.events, r.told = append(r.events, found...), slices.Concat(r.told, r.summarizer.Events(), found)
}

func (r *robot) wait(seconds float64) { r.move(seconds, 0, 0) }
func (r *robot) drive(metres float64) { r.move(math.Abs(metres)/0.8, metres, 0) }
func (r *robot) turn(degrees float64) { r.move(math.Abs(degrees)/60, 0, degrees) }

func (r *robot) nearby() *places.Nearby {
	var local summarize.LocalMap
	r.summarizer.CopyMap(&local)
	// As a reader of Redis gets it.
	n, err := places.DecodeNearby(r.Nearby(&local).Encode())
	if err != nil {
		r.tb.Fatal(err)
	}
	return n
}

func (r *robot) way(x, y float64, want places.WayState) places.Way {
	r.tb.Helper()
	way, err := r.Way(r.nearby(), x, y, 0.15)
	if err != nil || way.State != want {
		r.tb.Fatalf("the way to %g, %g is %+v, blocked by %+v, want %s: %v", x, y, way, way.BlockedBy, want, err)
	}
	return way
}

// change is one that a test expects.
type change struct {
	kind  summarize.EventKind
	thing sim.Thing
}

func (r *robot) wantChanges(want ...change) []places.Change {
	r.tb.Helper()
	got := r.Changes(time.Time{})
	for _, w := range want {
		if !slices.ContainsFunc(got, func(c places.Change) bool { return c.Kind == w.kind && w.thing.Distance(c.Place.X, c.Place.Y) < 0.3 }) {
			r.tb.Errorf("not listed: %s, %s", w.kind, w.thing)
		}
	}
	if len(got) != len(want) || r.tb.Failed() {
		r.tb.Fatalf("the changes are %+v", got)
	}
	return got
}

// count returns how many events of a kind have been told.
func (r *robot) count(kind summarize.EventKind) (n int) {
	for _, e := range r.told {
		if e.Kind == kind {
			n++
		}
	}
	return n
}

// kindAt returns what the raster shows at a place.
func (r *robot) kindAt(x, y float64) places.Kind {
	raster, err := r.Raster(places.Crop{})
	if err != nil {
		r.tb.Fatal(err)
	}
	column, row := int(math.Floor((x-raster.Origin[0])/raster.CellSize)), int(math.Floor((y-raster.Origin[1])/raster.CellSize))
	if column < 0 || column >= raster.Columns || row < 0 {
		return places.Unknown
	}
	at := row*raster.Columns + column
	for kind, count := range raster.Runs.All {
		if at -= count; at < 0 {
			return kind
		}
	}
	return places.Unknown
}

// hall is 4.4 m wide, with a plinth and a bench.
func hall(more ...sim.Thing) []sim.Thing {
	return slices.Concat(sim.Walls(-2, -2.2, 12, 2.2), []sim.Thing{sim.Box(2, 1.5, 0.6, 0.6, 0.7), sim.Box(6, -1.7, 1.4, 0.5, 0.45)}, more)
}

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }
