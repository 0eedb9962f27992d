package accuracy

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
)

// gallery is a furnished hall, in which a robot drives two laps round a rectangle.
type gallery struct {
	Setup
	corners [4]sim.Point
	speed   float64
	// gone stands only in the first lap, and come only in the second. Each element is one piece of furniture.
	gone, come [][]sim.Thing
	walkers    []sim.Walker
	reversed   bool // the second lap is driven the other way round
}

// newGallery returns hall number run of a seed. A busy one has things added, removed and moved, and people walking about.
func newGallery(seed uint64, run int, busy bool) *gallery {
	d := dice{rand.New(rand.NewPCG(seed, uint64(run)+1<<32))}
	length, width, aisle := d.between(6, 9), d.between(4, 5.5), d.between(1.9, 3)
	g := &gallery{Setup: d.driving(cameraOf(run)), speed: d.between(0.5, 0.8), reversed: run%8 >= 6}
	g.corners = [...]sim.Point{{}, {X: length}, {X: length, Y: width}, {Y: width}}
	g.put(sim.Walls(-aisle, -aisle, length+aisle, width+aisle)...)
	if d.chance(0.5) {
		g.put(sim.Wall(1.8, width/2, length-1.8, width/2))
	}
	for range 8 {
		g.put(g.beside(d, pick(d, []sim.Thing{d.furniture(0, 0)}, []sim.Thing{d.furniture(0, 0)}, sim.Chair(0, 0), sim.Table(0, 0, 1.2, 0.7, 0.75),
			[]sim.Thing{sim.Column(0, 0, 0.05, 1)}, []sim.Thing{sim.Box(0, 0, 0.3, 0.25, 0.15)}, sim.Rope(0, -0.6, 0, 0.6)))...)
	}
	if !busy {
		return g
	}
	for i := range 4 {
		thing := []sim.Thing{pick(d, sim.Box(0, 0, 0.3, 0.3, 0.3), sim.Column(0, 0, d.between(0.3, 0.6), d.between(0.3, 1)),
			sim.Box(0, 0, d.between(0.3, 0.6), d.between(0.3, 0.6), d.between(0.3, 0.8)), sim.Box(0, 0, d.between(0.3, 0.8), d.between(0.3, 0.8), d.between(0.3, 1.3)))}
		// The first is only added, the second only removed, and the others are moved.
		for j, lap := range [...]*[][]sim.Thing{&g.gone, &g.come} {
			if i == j {
				continue
			}
			if placed := g.beside(d, thing); placed != nil {
				*lap = append(*lap, placed)
			}
		}
	}
	for range 3 {
		g.walkers = append(g.walkers, g.stroller(d, aisle))
	}
	return g
}

// everything returns all that stands in either lap.
func (g *gallery) everything() []sim.Thing {
	return slices.Concat(g.Room.Things, slices.Concat(g.gone...), slices.Concat(g.come...))
}

// beside puts a piece of furniture beside the route, clear of all else. It returns nil if it finds no room.
func (g *gallery) beside(d dice, piece []sim.Thing) []sim.Thing {
	const lane, apart = 0.65, 0.25 // metres
	others := g.everything()
	for range 1000 {
		side := d.IntN(len(g.corners))
		from, to, share, aside := g.corners[side], g.corners[(side+1)%len(g.corners)], d.Float64(), pick(d, -1.0, 1)*d.between(0.8, 2)
		heading := math.Atan2(to.Y-from.Y, to.X-from.X)
		at := sim.Ahead(depth.Pose{X: from.X + share*(to.X-from.X), Y: from.Y + share*(to.Y-from.Y), Theta: heading + math.Pi/2}, aside)
		at.Theta = pick(d, 0, d.around(math.Pi))
		placed := sim.Place(at, piece...)
		if !slices.ContainsFunc(placed, func(t sim.Thing) bool {
			radius := math.Hypot(t.Length, t.Width) / 2
			return g.offRoute(t.X, t.Y) < radius+lane || slices.ContainsFunc(others, func(other sim.Thing) bool { return other.Distance(t.X, t.Y) < radius+apart })
		}) {
			return placed
		}
	}
	return nil
}

// offRoute returns how far a place is from the rectangle that the robot drives.
func (g *gallery) offRoute(x, y float64) float64 {
	far := g.corners[2]
	dx, dy := math.Abs(x-far.X/2)-far.X/2, math.Abs(y-far.Y/2)-far.Y/2
	return math.Hypot(max(dx, 0), max(dy, 0)) - min(max(dx, dy), 0)
}

// stroller draws someone who walks from place to place for as long as two laps take.
func (g *gallery) stroller(d dice, aisle float64) sim.Walker {
	const berth, distance = 0.4, 400 // metres
	things := g.everything()
	isClear := func(from, to sim.Point) bool {
		for i := range 50 {
			share := float64(i+1) / 50
			if slices.ContainsFunc(things, func(t sim.Thing) bool {
				return t.Distance(from.X+share*(to.X-from.X), from.Y+share*(to.Y-from.Y)) < berth
			}) {
				return false
			}
		}
		return true
	}
	path := []sim.Point{g.corners[1+d.IntN(3)]}
	for walked := 0.0; walked < distance; {
		from, to := path[len(path)-1], sim.Point{X: d.between(-aisle, g.corners[2].X+aisle), Y: d.between(-aisle, g.corners[2].Y+aisle)}
		if step := math.Hypot(to.X-from.X, to.Y-from.Y); step > 1.5 && isClear(from, to) {
			path, walked = append(path, to), walked+step
		}
	}
	return d.walker(path...)
}

// tourist is the robot in a gallery.
type tourist struct {
	*gallery
	*summarize.Summarizer
	places    *places.Map
	renderer  *sim.Renderer
	localiser localiser
	odometry  *sim.Reporter
	origin    depth.Pose // of the gallery on the map
	world     *world
	base      depth.Pose
	frame     int
	events    []summarize.Event
}

func (g *gallery) newTourist(renderer *sim.Renderer) (*tourist, error) {
	summarizer, err := summarize.New(g.Options)
	renderer.Reset(g.Camera, g.Noise)
	d := dice{rand.New(rand.NewPCG(g.Noise, 3))}
	return &tourist{
		gallery: g, Summarizer: summarizer, places: places.New(g.Options), renderer: renderer, world: newWorld(g.Room, slices.Clone(g.walkers)),
		localiser: localiser{dice: d, keeps: pick(d, 0, 0.7, 0.95)}, odometry: sim.NewReporter(sim.Poses{Odom: true, Drift: 1, Period: tick * 10 / 27}, g.Noise),
		origin: depth.Pose{X: d.around(30), Y: d.around(30), Theta: d.around(math.Pi)},
	}, err
}

// lap drives through the corners and back to the first, among some furniture besides the gallery's.
func (t *tourist) lap(corners []sim.Point, furniture [][]sim.Thing) error {
	const gap, patience = 0.6, 30 // metres, frames
	t.world.still.Things = slices.Concat(t.Room.Things, slices.Concat(furniture...))
	waited := 0
	for _, to := range corners {
		for math.Hypot(to.X-t.base.X, to.Y-t.base.Y) > t.speed*tick.Seconds() {
			off := math.Remainder(math.Atan2(to.Y-t.base.Y, to.X-t.base.X)-t.base.Theta, 2*math.Pi) * 180 / math.Pi
			speed, turn := t.speed, max(-turnRate, min(off/tick.Seconds(), turnRate))
			free, thing := t.world.room().Free(t.body().FrontAt(t.base), t.body())
			if walker := (thing - len(t.world.still.Things)); free < gap && walker >= 0 {
				// Someone who waits for the robot, as it waits for them, goes elsewhere in the end.
				if speed, waited = 0, waited+1; waited > patience {
					t.world.clocks[walker/sim.PersonParts], waited = t.world.clocks[walker/sim.PersonParts]+3, 0
				}
			} else if math.Abs(off) > 5 {
				speed = 0
			}
			if err := t.step(speed, turn); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tourist) step(speed, turn float64) error {
	t.base = roll(t.base, speed, turn)
	front := t.body().FrontAt(t.base)
	t.world.advance(front, t.body())
	for _, report := range t.odometry.Move(timeOf(t.frame), t.base) {
		t.Report(report)
	}
	if t.frame%5 == 0 {
		at := sim.Place(t.origin, sim.Thing{X: t.base.X, Y: t.base.Y})[0]
		t.Report(depth.Report{Time: timeOf(t.frame), Pose: t.localiser.locate(depth.Pose{X: at.X, Y: at.Y, Theta: t.base.Theta + t.origin.Theta})})
	}
	frame := t.renderer.Render(t.world.room(), front)
	frame.Time, t.frame = timeOf(t.frame), t.frame+1
	if _, err := t.Frame(frame); err != nil {
		return err
	}
	t.events = append(append(t.events, t.Events()...), t.places.Follow(t.Summarizer)...)
	return nil
}
