// Package track follows things from frame to frame, and remembers those that the camera can no
// longer see.
package track

import (
	"math"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/scene"
)

// Track is one thing over time.
type Track struct {
	ID int
	// Thing is as last seen, carried along by the robot's pose. Where a remembered part is nearer,
	// Nearest is that part. Sites is valid only while the track is in sight.
	scene.Thing
	Motion Motion
	// Frames counts the frames that have shown it, and Missed those since the last that did.
	Frames, Missed int
	// Remembered is set when its nearest part is out of sight, and was last seen Age ago.
	Remembered bool
	Age        time.Duration
	// Announced and Notable are for the caller: it has told of the track's appearance, and has found
	// it worth telling for so many frames in a row.
	Announced bool
	Notable   int
	// Parted is set if it began within the outline of another. Things that nearly touch are one in
	// one frame and two in the next, so it may be no news.
	Parted bool

	seen          time.Duration // when it was last in sight
	tallest       float64       // the greatest height that it has shown
	edgeSeen      bool          // it is a drop, and floor was seen up to its edge
	misnamed      int           // frames in a row that gave it another shape
	movement      movement
	leg           leg
	emptiedAt     float64 // the greatest height at which this frame saw its place empty
	held          bool    // some of it is remembered
	wasRemembered bool    // in the last frame
}

// Present reports whether the thing is in sight or remembered. One that is neither is kept for a
// few frames, so that it has the same id should it have only flickered.
func (t *Track) Present() bool { return t.Missed == 0 || t.held }

// maxTracks leaves room for as many remembered things as there are in a frame.
const maxTracks = 2 * scene.MaxThings

// Tracker holds the tracks of one camera. It allocates nothing after [New].
type Tracker struct {
	Tracks []Track
	// Ended holds the tracks that the last call let go.
	Ended []Track
	// Way is the scene's way, shortened by what is remembered. Remembered is set if it is.
	Way        scene.Way
	Remembered bool

	scene     *scene.Scene
	now       time.Duration
	nextCheck time.Duration // of the surroundings
	lastID    int
	odometer  odometer
	backdrop  backdrop
	heading   heading
	traces    []trace
	spanned   []scene.Site // between what may be the legs of a table
}

// New returns a tracker of the things in s, which the caller renews before each [Tracker.Update].
func New(s *scene.Scene) *Tracker {
	return &Tracker{
		scene:   s,
		Tracks:  make([]Track, 0, maxTracks+scene.MaxThings),
		Ended:   make([]Track, 0, 2*(maxTracks+scene.MaxThings)),
		traces:  make([]trace, 0, maxTraces),
		spanned: make([]scene.Site, 0, maxSpanned),
	}
}

// Pose takes in the robot's place, which counts from the next frame.
func (t *Tracker) Pose(pose depth.Pose) { t.odometer.report(pose) }

// Located reports whether poses are coming in, so that what is remembered is where it is said to be.
func (t *Tracker) Located() bool { return t.odometer.live }

// Forget lets go of all that is out of sight.
func (t *Tracker) Forget() {
	t.Ended, t.traces = t.Ended[:0], t.traces[:0]
	t.end(func(track *Track) bool { return track.Missed > 0 })
}

// Link is how a frame follows from the last.
type Link uint8

// The links.
const (
	Smooth    Link = iota
	Jolted         // the camera has tilted, so only what was already out of view is still known
	Unrelated      // every track ends
)

// Update takes in the scene's new frame, which follows the last by elapsed.
func (t *Tracker) Update(elapsed time.Duration, link Link) {
	t.now += elapsed
	t.Ended = t.Ended[:0]
	// A robot that finds itself elsewhere on its map has not moved, and nor has what is before it.
	if shift, moved := t.odometer.advance(t.now); moved && (!shift.leap || !t.backdrop.stands(t.scene)) {
		t.carry(shift)
	}
	if link != Smooth {
		t.traces = slices.DeleteFunc(t.traces, func(trace trace) bool { return link == Unrelated || !trace.blind })
		t.end(func(track *Track) bool {
			return !slices.ContainsFunc(t.traces, func(trace trace) bool { return trace.track == track.ID })
		})
		t.backdrop.remember(t.scene)
		t.heading.remember(t.scene)
	}
	t.match()
	t.reviewTraces()
	t.recall()
	t.spanLegs()
	t.leaveTraces()

	const patience, frames = 250 * time.Millisecond, 4
	t.end(func(track *Track) bool {
		// One that has only merged with its neighbour has not gone, and may part from it again.
		return !track.Present() && (track.Missed >= frames || t.now-track.seen >= patience) &&
			(!track.Announced || !t.scene.Shows(track.Nearest))
	})
	for len(t.Tracks) > maxTracks {
		id := t.leastUrgent()
		t.end(func(track *Track) bool { return track.ID == id })
	}
}

// end moves the tracks that are over to Ended.
func (t *Tracker) end(over func(*Track) bool) {
	kept := t.Tracks[:0]
	for i := range t.Tracks {
		switch track := &t.Tracks[i]; {
		case over(track):
			t.Ended = append(t.Ended, *track)
		case len(kept) == i:
			kept = kept[:i+1]
		default:
			kept = append(kept, *track)
		}
	}
	t.Tracks = kept
}

// leastUrgent returns the id of the track to give up when there are too many.
func (t *Tracker) leastUrgent() (id int) {
	worst := math.Inf(-1)
	for i := range t.Tracks {
		track := &t.Tracks[i]
		score := track.Nearest.Range()
		if !track.Present() {
			score += 100
		}
		if track.InTheWay {
			score -= 50
		}
		if track.Missed > 0 && score > worst {
			id, worst = track.ID, score
		}
	}
	return id
}

// ByID returns the track of that id, or nil.
func (t *Tracker) ByID(id int) *Track {
	// Tracks are in the order of their ids, and few.
	for i := range t.Tracks {
		if t.Tracks[i].ID == id {
			return &t.Tracks[i]
		}
	}
	return nil
}

// carry moves all that is remembered by the robot's own motion.
func (t *Tracker) carry(shift shift) {
	for i := range t.Tracks {
		track := &t.Tracks[i]
		for _, p := range [...]*scene.Point{
			&track.Nearest, &track.Right, &track.Left, &track.leg.foot,
			&track.movement.nearest, &track.movement.right, &track.movement.left,
		} {
			*p = shift.apply(*p)
		}
	}
	for i := range t.traces {
		site := &t.traces[i].Site
		middle, half := shift.apply(site.Middle()), (site.Left-site.Right)/2
		site.X, site.Right, site.Left = middle.X, middle.Y-half, middle.Y+half
		t.traces[i].away = shift.turn(t.traces[i].away)
	}
}
