package accuracy

import (
	"iter"
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
)

// What counts as seen, and how closely the truth is held. All lengths are in metres.
const (
	minThingBeams = 3     // a lidar's counterpart of minThingPixels
	lowestSeen    = 0.05  // a point must lie this far above or below the ground,
	lowestShare   = 0.025 // plus this share of its depth
	sideMargin    = 0.05  // what lies this near an edge of the robot's lane may count as inside or outside
	footMargin    = 0.15  // allowed for the part of a walker that is out of view
	leastGrazing  = 0.05  // floor that a ray meets at a lesser slope, about 3°, need not be seen
)

// Bounds is the truth of one frame of a drive, in metres from the robot's front and up to the range.
type Bounds struct {
	// Free is the exact distance to what is in the way.
	Free float64 `json:"free"`
	// Most is the distance to what is in the way and has been seen. More is overstated.
	Most float64 `json:"most"`
	// Least is the distance to whatever may be in the way, seen or not. Less is understated,
	// but a way that ends as unknown need only reach Visible.
	Least   float64 `json:"least"`
	Visible float64 `json:"visible"`
}

// witness keeps what the sensors of one drive have been aimed at, from exact geometry. It knows
// nothing of their noise, nor of the summarizer.
type witness struct {
	setup *Setup
	body  sim.Body

	// seen holds a point for each square of 2 cm in which something that stands still was seen.
	seen    []sim.Point
	squares *[squaresSide][squaresSide]bool
	// walkers holds the distance to the nearest point in the way that this frame shows of each.
	walkers []float64

	hits   []sim.Hit
	counts []int
}

const squaresSide, squaresPerMetre = 1024, 50 // they repeat after 20 m, which is more than a room

func newWitness(setup *Setup, walkers int) *witness {
	return &witness{setup: setup, body: setup.body(), squares: new([squaresSide][squaresSide]bool), walkers: make([]float64, walkers)}
}

// nextFrame forgets the walkers, as they may be anywhere once out of view.
func (w *witness) nextFrame() {
	for i := range w.walkers {
		w.walkers[i] = math.Inf(1)
	}
}

// lookThrough takes in a camera's last frame.
func (w *witness) lookThrough(renderer *sim.Renderer, room sim.Room, front depth.Pose) {
	x, y, z := renderer.Eye()
	w.look(renderer.Hits(), sim.Hit{X: x, Y: y, Z: z}, minThingPixels, room, front)
}

// look takes in the hits of one sensor, on those things that have enough of them.
func (w *witness) look(hits iter.Seq[sim.Hit], eye sim.Hit, enough int, room sim.Room, front depth.Pose) {
	still, reach := len(w.setup.Room.Things), w.setup.Options.Range
	grounds := make([]float64, len(room.Things))
	for i, thing := range room.Things {
		grounds[i] = room.Ground(thing.X, thing.Y)
	}
	w.hits, w.counts = w.hits[:0], append(w.counts[:0], make([]int, still+len(w.walkers))...)
	for hit := range hits {
		thing, height := &room.Things[hit.Thing], hit.Z-grounds[hit.Thing]
		switch {
		case thing.Ground, hit.Depth > reach, height > w.body.Height-sideMargin, math.Abs(height) < lowestSeen+lowestShare*hit.Depth:
			continue
		case thing.Dark && hit.Z > eye.Z*(1-hit.Depth/reach):
			continue // it shows only by the floor that it hides
		case thing.Shape == sim.Pit: // what was seen is the opening, where the ray passed the floor's level
			share := eye.Z / (eye.Z - hit.Z)
			hit.X, hit.Y = eye.X+share*(hit.X-eye.X), eye.Y+share*(hit.Y-eye.Y)
		case hit.Thing >= still:
			hit.Thing = still + (hit.Thing-still)/sim.PersonParts
		}
		w.counts[hit.Thing]++
		if hit.Thing >= still || !*w.square(hit) {
			w.hits = append(w.hits, hit)
		}
	}
	along := w.lane(front)
	for _, hit := range w.hits {
		switch point := (sim.Point{X: hit.X, Y: hit.Y}); {
		case w.counts[hit.Thing] < enough:
		case hit.Thing >= still:
			w.walkers[hit.Thing-still] = min(w.walkers[hit.Thing-still], along(point))
		case !*w.square(hit):
			*w.square(hit), w.seen = true, append(w.seen, point)
		}
	}
}

func (w *witness) square(hit sim.Hit) *bool {
	index := func(metres float64) uint { return uint(metres*squaresPerMetre+squaresSide) % squaresSide }
	return &w.squares[index(hit.X)][index(hit.Y)]
}

// lane returns a function that gives how far ahead a point is, or infinity if it is not surely in the way.
func (w *witness) lane(front depth.Pose) func(sim.Point) float64 {
	sin, cos := math.Sincos(front.Theta)
	half := w.body.Width/2 - sideMargin
	return func(p sim.Point) float64 {
		dx, dy := p.X-front.X, p.Y-front.Y
		if x := dx*cos + dy*sin; x >= 0 && math.Abs(dy*cos-dx*sin) <= half {
			return x
		}
		return math.Inf(1)
	}
}

// bounds returns the truth of the frame that was last looked at.
func (w *witness) bounds(room sim.Room, front depth.Pose) Bounds {
	reach, camera := w.setup.Options.Range, w.setup.Camera
	narrow, wide := w.body, w.body
	narrow.Width, wide.Width, wide.Height = w.body.Width-2*sideMargin, w.body.Width+2*sideMargin, w.body.Height+sideMargin

	free, _ := room.Free(front, w.body)
	b := Bounds{Free: min(free, reach), Most: reach}
	along := w.lane(front)
	for _, point := range w.seen {
		b.Most = min(b.Most, along(point))
	}
	for i, seen := range w.walkers {
		if seen < reach {
			parts := room.Things[len(w.setup.Room.Things)+i*sim.PersonParts:][:sim.PersonParts]
			exact, _ := sim.Room{Things: parts}.Free(front, narrow)
			b.Most = min(b.Most, seen, exact+footMargin)
		}
	}

	// A round robot may still run into what is beside its front half.
	least, blocker := room.Free(sim.Ahead(front, -w.body.Width/2), wide)
	if least -= w.body.Width / 2; least >= camera.MinRange {
		b.Least = min(least, reach)
	}
	b.Visible = w.floorEnd(room, front, b.Least)
	if blocker >= 0 && room.Things[blocker].Dark {
		if x, y := room.Things[blocker].SeenFrom(front).Nearest(wide); !camera.Sees(x, y, 0, 0) {
			b.Visible = 0 // a void whose foot is out of view may be at any distance
		}
	}
	return b
}

// floorEnd returns where, up to limit, the ground ahead turns away from the camera, as behind a ramp's crest.
func (w *witness) floorEnd(room sim.Room, front depth.Pose, limit float64) float64 {
	const stride = 0.05
	if !slices.ContainsFunc(room.Things, func(t sim.Thing) bool { return t.Ground }) {
		return limit
	}
	level, eye := depth.Pose{X: front.X, Y: front.Y, Theta: front.Theta}, front.Z+w.setup.Camera.Mount.Height
	ground := func(x float64) float64 {
		place := sim.Ahead(level, x)
		return room.Ground(place.X, place.Y)
	}
	for x := stride; x < limit; x += stride {
		if (ground(x+stride)-ground(x))/stride-(ground(x)-eye)/x < leastGrazing {
			return x
		}
	}
	return limit
}
