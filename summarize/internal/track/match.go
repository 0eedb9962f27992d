package track

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/scene"
)

// match gives each thing of the frame to the track that it is most like, or to a new one.
func (t *Tracker) match() {
	const touching = 0.1 // metres
	things := t.scene.Things
	type pair struct {
		cost         float32
		track, thing uint8
	}
	var room [maxTracks * scene.MaxThings]pair
	var boxes [scene.MaxThings]box
	for j := range things {
		boxes[j] = boxAround(&things[j])
	}
	var parted [scene.MaxThings]bool
	pairs := room[:0]
	for i := range t.Tracks {
		track := &t.Tracks[i]
		track.Missed++
		around, gate := boxAround(&track.Thing), 0.3+0.06*track.Nearest.Range()
		if track.Missed == 1 {
			gate += 0.25 + min((t.now-track.seen).Seconds(), 0.5) // a brisk walk
		}
		for j := range things {
			if gap := around.gap(boxes[j]); gap < gate && track.couldBe(&things[j]) {
				parted[j] = parted[j] || gap < touching && track.Missed == 1
				pairs = append(pairs, pair{float32(2*gap + track.unlikeness(&things[j])), uint8(i), uint8(j)})
			}
		}
	}

	var taken [scene.MaxThings]bool
	for len(pairs) > 0 {
		best := pairs[0]
		for _, p := range pairs[1:] {
			if p.cost < best.cost {
				best = p
			}
		}
		t.follow(&t.Tracks[best.track], &things[best.thing])
		taken[best.thing] = true
		rest := pairs[:0]
		for _, p := range pairs {
			if p.track != best.track && p.thing != best.thing {
				rest = append(rest, p)
			}
		}
		pairs = rest
	}
	for j := range things {
		if !taken[j] {
			t.lastID++
			t.Tracks = append(t.Tracks, Track{ID: t.lastID, Thing: things[j], Frames: 1, Parted: parted[j], seen: t.now})
			t.Tracks[len(t.Tracks)-1].movement.start(&things[j], t.now)
		}
	}
}

// couldBe reports whether a thing is of the track's kind. A visitor who walks past a remembered box
// must not take its place.
func (t *Track) couldBe(thing *scene.Thing) bool {
	if !t.Shape.Solid() || !thing.Shape.Solid() {
		return t.Shape == thing.Shape
	}
	return !t.held || t.Missed == 1 || thing.Height < t.Height+0.4
}

// unlikeness is roughly in metres. It favours old tracks, which keep their id when things merge.
func (t *Track) unlikeness(thing *scene.Thing) float64 {
	ends := min(t.Right.To(thing.Right), 1) + min(t.Left.To(thing.Left), 1)
	return t.Nearest.To(thing.Nearest)/2 + ends/2 + min(math.Abs(t.Height-thing.Height), 1)/3 + 0.3/float64(t.Frames)
}

// follow continues a track with a thing.
func (t *Tracker) follow(track *Track, thing *scene.Thing) {
	const convincing = 5 // frames in a row that it takes to change a settled shape
	shape := track.Shape
	if track.misnamed++; thing.Shape == shape || track.misnamed >= min(convincing, track.Frames+1) {
		shape, track.misnamed = thing.Shape, 0
	}
	track.watch(thing, t.now, t.scene.Scatter(thing.Nearest.X), &t.odometer)
	track.tallest = max(track.tallest, track.Height)
	track.edgeSeen = track.edgeSeen || shape == scene.Drop && track.EndsWay && !track.Remembered && track.Nearest.X > 0
	track.Thing, track.Shape = *thing, shape
	track.Frames, track.Missed, track.seen = track.Frames+1, 0, t.now
}

// box bounds a thing on the floor.
type box struct{ near, far, right, left float32 }

func boxAround(t *scene.Thing) box {
	a, b, c := t.Nearest, t.Right, t.Left
	return box{
		near: float32(min(a.X, b.X, c.X)), far: float32(max(a.X, b.X, c.X)),
		right: float32(min(a.Y, b.Y, c.Y)), left: float32(max(a.Y, b.Y, c.Y)),
	}
}

// gap returns the wider of the gaps along and across the robot, or zero for boxes that overlap.
func (b box) gap(o box) float64 {
	var widest float32
	for _, gap := range [...]float32{b.near - o.far, o.near - b.far, b.right - o.left, o.right - b.left} {
		if gap > widest {
			widest = gap
		}
	}
	return float64(widest)
}
