package floor

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
)

// Source is where an estimate came from.
type Source uint8

// The sources.
const (
	None   Source = iota // no floor is in view and no mount was given
	Mount                // no floor is in view where the mount puts it
	Fitted               // to the frames
)

// Estimate is the floor under one frame.
type Estimate struct {
	// Plane is always usable. With a Source of None it is the floor that was last followed, or
	// else a guess: a level camera 1 m up.
	Plane
	Source Source
	// Guessed marks that guess, whose height and tilt mean nothing.
	Guessed bool
	// Doubt goes with a guess that the frame speaks against. It is how many metres ahead of the camera
	// a surface begins that may be level, though it was not taken for the floor. Zero is none.
	Doubt float64
}

// Options are what is known before the first frame. The zero value is nothing.
type Options struct {
	// Mount is where the floor should be. It may be 2° and a few centimetres out.
	Mount *Plane
	// Slope is that of the steepest ramp that may be taken for the floor, in radians.
	Slope float64
	// Ignore reports whether pixel (u, v) of an image of that size shows the robot itself.
	// It is asked only when the size or calibration changes.
	Ignore func(u, v, width, height int) bool
}

// Tracker follows the floor through a stream of frames. The same frames always give the same
// estimates. It is not safe for concurrent use.
type Tracker struct {
	options Options
	unseen  Estimate // the answer when nothing is known
	search  search
	probes  probes
	lock    lock
	inView  bool // the last frame showed the locked surface
	waited  int  // frames since the last search
	missed  int  // and since the floor was seen
}

// lock is the level surface that the probes follow. The zero value is none.
type lock struct {
	slope Vector
	floor Plane
	// rise is how far the surface is above the floor. It is zero unless the floor has passed out of
	// view, and only a table top or the level beyond a step is left.
	rise     float64
	noise    float64 // of the probes' w
	width    float64 // of the band that they are fitted in, against the usual
	support  float64 // that the probes gave the surface when they were placed
	watching int     // watchers that were on it then
	ahead    int     // and followers, in the lane
	// anchor is the slope that the search gave a small surface, and zero for a large one.
	anchor Vector
	vast   bool // the floor has been seen to be too large for furniture
	frames int  // in which the floor was followed
}

// hasStrayed reports whether a small surface has moved too far to be taken on the probes' word.
// Along a thin strip, a tilted plane fits a wall or another level just as well.
func (l *lock) hasStrayed(slope Vector) bool {
	return l.anchor != Vector{} && slope.minus(l.anchor).length() > degree*slope.length()
}

// NewTracker returns a tracker that has seen nothing.
func NewTracker(options Options) *Tracker {
	t := &Tracker{options: options}
	t.search.slope = options.Slope
	t.SetMount(options.Mount, 0)
	return t
}

// SetMount replaces [Options.Mount] from the next frame on. The floor may lie up to deeper metres
// lower than it says, as when the height is only known from a base that is itself above the floor.
func (t *Tracker) SetMount(mount *Plane, deeper float64) {
	if mount == nil || *mount != t.unseen.Plane {
		t.search.last = Plane{}
	}
	if mount == nil {
		t.unseen, t.search.mount = Estimate{Plane: FromPose(1, 0, 0), Guessed: true}, nil
		return
	}
	t.unseen, t.search.mount, t.search.deeper = Estimate{Plane: *mount, Source: Mount}, &t.unseen.Plane, deeper
}

// Update returns the floor under a valid frame. The plane stays exactly the same until the frames
// show that it has moved. Update allocates nothing.
func (t *Tracker) Update(f *depth.Frame) Estimate {
	if l := layoutOf(f); l != t.search.layout {
		t.search.arrange(l, t.options.Ignore)
		t.probes.arrange(&t.search.grid)
		t.lock, t.waited = lock{}, searchInterval
	}
	t.probes.read(f.Pix, f.Unit, t.search.sparse)
	t.waited++
	seen := t.follow()
	if t.needsSearch(seen) {
		seen = t.find(f)
	}
	t.inView = seen
	if t.missed++; t.missed > keptFor {
		t.search.last = Plane{}
	}
	switch {
	case seen && t.lock.rise <= 0:
		t.lock.frames++
		t.search.last, t.missed = t.lock.floor, 0
		return Estimate{Plane: t.lock.floor, Source: Fitted}
	case t.search.showsPlatform():
		return Estimate{Plane: t.search.last, Source: Fitted} // which the platform's top shows to be still level
	case t.search.mount == nil && (seen || t.lock.frames >= settledAfter):
		return Estimate{Plane: t.lock.floor}
	}
	return t.unseen
}

// needsSearch reports whether a search could tell more than the probes just have.
func (t *Tracker) needsSearch(seen bool) bool {
	switch {
	case !seen:
		return t.inView || t.waited >= searchInterval || t.probes.changed()
	case t.probes.watching(bandAround(t.lock.slope, t.lock.noise)) > t.lock.watching*3/2+watchers/8:
		return true // much more floor has come into view than the followers cover
	case t.search.mount != nil:
		// The robot may be leaving what is followed for a narrow ramp, or the fit may lie across both.
		return t.probes.ahead(bandAround(t.lock.slope, t.lock.noise)) < t.lock.ahead/2 || t.waited > settledAfter && t.search.isAslant(t.lock.floor)
	case t.lock.vast && t.lock.rise == 0:
		return false
	}
	// What is followed may yet turn out to be furniture.
	return t.probes.changed()
}

// follow fits the locked surface to the probes, and reports whether it is still there.
func (t *Tracker) follow() bool {
	const keep = 0.6 // of the support
	if t.lock.support == 0 {
		return false
	}
	belief, slope := t.search.belief(t.lock.slope), t.lock.slope
	for range fitRounds {
		band := bandAround(slope, t.lock.noise).widened(t.lock.width)
		fit, support := t.probes.fit(&band)
		next := fit.solveWith(&belief, support)
		if !fit.negligible(next.minus(slope), support) {
			slope = next
			continue
		}
		if support < keep*t.lock.support || !t.search.plausible(slope, 1) || t.lock.hasStrayed(slope) {
			return false
		}
		if slope != t.lock.slope {
			t.moveTo(next, t.lock.rise)
		}
		return true
	}
	return false
}

// moveTo locks on a surface that is rise above the floor.
func (t *Tracker) moveTo(slope Vector, rise float64) {
	t.lock.slope, t.lock.rise, t.lock.floor = slope, rise, t.unseen.withSlope(slope)
	t.lock.floor.Height += rise
}

// find searches the whole frame, locks on what it finds, and reports whether that was anything.
func (t *Tracker) find(f *depth.Frame) bool {
	t.waited = 0
	t.probes.noteSearch()
	t.search.run(f.Pix)
	found, rise := t.search.choose(), 0.0
	switch {
	case found == nil:
		// A glimpse that would not do for a new floor is enough to keep a known one.
		if found = t.lockedFloor(); found == nil || t.lock.frames < settledAfter {
			if t.unseen.Guessed {
				t.unseen.Doubt = t.search.doubt()
			}
			return false
		}
		found.slope = t.search.refine(found.parallelTo(t.lock.floor))
	case t.isLockedFloor(found):
	case t.isAnotherLevel(found), !f.Time.IsZero() && t.isTableTop(found):
		if floor := t.lockedFloor(); floor != nil {
			floor.slope = t.search.refine(floor.parallelTo(found.plane))
			found = floor
		} else {
			rise = t.lock.floor.Height - 1/found.slope.length()
		}
	default:
		t.lock = lock{}
	}
	t.probes.cover(&t.search, found)
	band := bandAround(found.slope, t.search.noise)
	t.lock.width = t.probes.snugness(band)
	band = band.widened(t.lock.width)
	fit, support := t.probes.fit(&band)
	if t.lock.support == 0 || rise != t.lock.rise || !fit.negligible(found.slope.minus(t.lock.slope), support) {
		t.moveTo(found.slope, rise)
	}
	t.lock.noise, t.lock.support = t.search.noise, support
	band = bandAround(found.slope, t.search.noise)
	t.lock.watching, t.lock.ahead = t.probes.watching(band), t.probes.ahead(band)
	if t.lock.anchor = (Vector{}); found.size < cells/8 {
		t.lock.anchor = found.slope
	}
	t.lock.vast = t.lock.vast || rise == 0 && found.vast()
	return true
}

// lockedFloor returns the candidate that is the floor that was being followed, or nil.
func (t *Tracker) lockedFloor() *candidate {
	for i := range t.search.candidates {
		if c := &t.search.candidates[i]; t.isLockedFloor(c) {
			return c
		}
	}
	return nil
}

// isLockedFloor reports whether a candidate is the floor that was being followed.
func (t *Tracker) isLockedFloor(c *candidate) bool {
	if t.lock.support == 0 || tiltedBy(c.plane, t.lock.floor, parallel) {
		return false
	}
	// The first holds while the robot rocks, and the second for a strip too thin to show its tilt.
	return math.Abs(1/c.slope.length()-t.lock.floor.Height) < MinStep || math.Abs(c.over(t.lock.floor)) < MinStep/2
}

// isTableTop reports whether a candidate is as far above the floor that was being followed as a table is.
// Between the frames of one drive a camera may tilt, but it does not sink so far.
func (t *Tracker) isTableTop(c *candidate) bool {
	rise := t.lock.floor.Height - c.plane.Height
	return t.search.mount == nil && t.lock.frames > 0 && rise > maxStep && rise < MaxTable && !c.vast()
}

// isAnotherLevel reports whether a candidate lies above or below the floor that was being followed,
// which the robot still stands on. At the brink of a step, the lower level is all that it sees.
func (t *Tracker) isAnotherLevel(c *candidate) bool {
	wasFurniture := !t.lock.vast && c.plane.Height > t.lock.floor.Height+maxStep
	// A ramp that falls from the floor would pass above it, if it went on back to the robot.
	falls := c.plane.Height < t.lock.floor.Height && c.over(t.lock.floor) < 0
	if t.search.mount != nil || wasFurniture || falls || tiltedBy(c.plane, t.lock.floor, maxRock) {
		return false
	}
	return t.probes.sawBefore(bandAround(c.slope, t.search.noise), bandAround(t.lock.floor.slope(), t.lock.noise))
}
