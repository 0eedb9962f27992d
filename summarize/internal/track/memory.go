package track

import (
	"math"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/summarize/internal/camera"
	"github.com/depthwatch/depthwatch/summarize/internal/scene"
)

// trace is a site of an earlier frame. Each frame either accounts for it, or holds on to it.
type trace struct {
	scene.Site
	track   int // its id
	seen    time.Duration
	held    bool        // it has outlived a frame
	blind   bool        // because it is out of view
	away    scene.Point // the direction in which it was seen
	heading float64     // the robot's when it was seen, if there are no poses
	step    float64     // metres by which it may be nearer than it was seen
}

const (
	maxTraces = 768
	// traceReach is how far away, in metres, a thing's whole outline is remembered. Of one that is
	// further off, a single site is enough to tell whether it has gone or is hidden.
	traceReach = 2.5
	// wayMargin is how far beside the robot's way a trace is still kept without poses, in metres.
	wayMargin = 0.05
	// poseLag is how far, in metres, a moving robot may have come since its last pose.
	poseLag = 0.12
	// Stale is the age at which what is remembered becomes unknown.
	Stale = 10 * time.Second
)

// leaveTraces records the sites of the things in sight.
func (t *Tracker) leaveTraces() {
	for i := range t.Tracks {
		track := &t.Tracks[i]
		if track.Missed > 0 {
			continue
		}
		for n, index := range track.Sites {
			site := &t.scene.Sites[index]
			p := site.Middle()
			near, inWay := p.Dot(p) < traceReach*traceReach, site.Within(t.scene.Width/2+wayMargin)
			// A steep camera loses sight of a table top from far off.
			outlined := near && inWay || t.odometer.live && (near || site.Bottom > t.scene.Camera.Origin.Z && track.Shape != scene.Wall)
			if (outlined || n == len(track.Sites)/2) && len(t.traces) < maxTraces {
				t.traces = append(t.traces, trace{Site: *site, track: track.ID, seen: t.now, heading: t.heading.angle, away: p.Plus(t.scene.Camera.Origin, -1)})
			}
		}
	}
}

// reviewTraces keeps the traces that this frame says nothing against.
func (t *Tracker) reviewTraces() {
	for i := range t.Tracks {
		t.Tracks[i].emptiedAt = math.Inf(-1)
	}
	var track *Track
	var taken places
	blind, newlyBlind := false, false
	kept := t.traces[:0]
	for i := range t.traces {
		trace := &t.traces[i]
		covered := t.scene.Covers(&trace.Site)
		if covered && !t.isSlidingOut(trace) {
			continue
		}
		if track == nil || track.ID != trace.track {
			track = t.ByID(trace.track)
		}
		// Older traces come first, and are the nearer edge of a thing that slides out of view.
		if track != nil && (covered || t.holds(trace, track)) && (taken.claim(trace) || trace.held) {
			blind, newlyBlind = blind || trace.blind, newlyBlind || trace.blind && !trace.held
			trace.held = true
			kept = append(kept, *trace)
		}
	}
	t.traces = kept

	// Robots are slower than cameras, so the check can wait, unless its picture is about to be renewed.
	if len(kept) > 0 && !t.odometer.live && (newlyBlind || t.now >= t.nextCheck) {
		t.checkSurroundings(blind)
	}
	if !blind || t.odometer.live {
		t.heading.remember(t.scene)
	}
	if len(t.traces) == 0 || newlyBlind || t.odometer.live {
		t.backdrop.remember(t.scene)
	}
}

// checkSurroundings stands in for poses: without them, a trace is only as good as the robot's having
// stayed, or driven straight at it. blind is set if any trace is out of view.
func (t *Tracker) checkSurroundings(blind bool) {
	t.nextCheck = t.now + 100*time.Millisecond
	if changed, left := t.backdrop.compare(t.scene, t.traces); changed {
		t.traces = slices.DeleteFunc(t.traces, func(trace trace) bool {
			return left || !trace.blind && (!trace.Within(t.scene.Width/2) || trace.X > t.scene.Way.Free)
		})
	}
	if blind {
		t.heading.follow(t.scene)
	}
}

// isSlidingOut marks a trace as blind if the robot is carrying it over the edge of the view. At a
// few centimetres a frame, the part that is still in view would stand for it in every frame, and
// nothing would be left of the part that is not.
func (t *Tracker) isSlidingOut(trace *trace) bool {
	if t.now >= t.odometer.moving || trace.X > traceReach {
		return false
	}
	place := trace.Middle()
	place.Z = t.scene.HeightInView(place, trace.Bottom, trace.Top)
	if !t.scene.Camera.IsBlindTo(place, true) {
		return false
	}
	trace.blind, trace.step = true, poseLag
	return true
}

// holds reports whether a trace may still be there, though the frame does not show it.
func (t *Tracker) holds(trace *trace, track *Track) bool {
	s, place := t.scene, trace.Middle()
	driving := t.now < t.odometer.moving
	switch {
	case t.isLeftBehind(trace), t.heading.hasTurnedFrom(trace):
		return false
	case trace.blind && place.X < min(s.Camera.Origin.X, 0):
		return true
	case track.movement.leaving && track.Missed == 0 && !driving && track.Height > trace.Top-0.25:
		return false
	case trace.held && track.Missed > 0 && !driving && t.isGone(trace, track):
		track.emptiedAt = math.Inf(1)
		return false
	}
	place.Z = s.HeightInView(place, trace.Bottom, trace.Top)
	if !t.mayHaveSlippedOut(trace, track, place) {
		trace.blind = false
		// A thing that is itself in sight has only shifted.
		return track.Missed > 0 && t.mayBeConcealed(trace, track, place)
	}
	// What goes out of view beside the way is leaving, unless the robot is known to be passing it.
	matters := trace.blind || driving || trace.Within(s.Width/2+wayMargin)
	trace.blind = true
	return matters && (trace.held || track.Frames > 1) && (t.odometer.live || place.Range() < traceReach+1)
}

// isGone reports whether a thing that is too tall to pass under the view has left a trace's place.
// Close up, a trace holds only the part that the view did not cut off, so the track's height counts.
func (t *Tracker) isGone(trace *trace, track *Track) bool {
	const closest, headroom = 0.1, 0.1 // metres
	s, place := t.scene, trace.Middle()
	near := s.Camera.Origin.Plus(place.Plus(s.Camera.Origin, -1), closest/max(place.To(s.Camera.Origin), closest))
	near.Z = s.HeightInView(near, trace.Bottom, track.tallest-headroom)
	place.Z = s.HeightInView(place, trace.Bottom, track.tallest-headroom)
	return trace.X < s.Way.Free-closest && s.Camera.InView(near) && !s.Camera.IsBlindTo(place, true) && s.Camera.Look(place) == camera.Empty
}

// isLeftBehind reports whether the robot has driven over a trace, or far enough past it.
func (t *Tracker) isLeftBehind(trace *trace) bool {
	const overrun = 0.2 // metres behind the robot's front at which it would have met a thing
	s := t.scene
	if trace.X > -overrun {
		return false
	}
	// A robot that turns round in an arc can brush a thing that never comes back into view.
	return trace.X > -s.Width && trace.Within(s.Width/4) || trace.Middle().Range() > traceReach
}

// mayBeConcealed reports whether a trace whose place is in view could be there unseen: behind
// something, or returning nothing. It notes a place that is seen empty.
func (t *Tracker) mayBeConcealed(trace *trace, track *Track, place scene.Point) bool {
	const patience, urgent = 5 * time.Second, 1.5 // metres
	s := t.scene
	sight := s.Camera.Look(place)
	// A small hole hides only a spot. Open space returns nothing, but the floor behind a foot does.
	for _, other := range [...]scene.Point{{Y: 0.04}, {Y: -0.04}, {Z: trace.Bottom - place.Z}} {
		if sight == camera.NoReturn && s.Camera.Look(place.Plus(other, 1)) == camera.Empty {
			sight = camera.Empty
		}
	}
	switch {
	case sight == camera.Empty:
		track.emptiedAt = max(track.emptiedAt, trace.Top)
		return false
	case sight != camera.NoReturn && (sight != camera.Hidden || track.Frames == 1):
		return false
	case trace.Within(s.Width/2+wayMargin) && place.Range() < urgent,
		sight == camera.NoReturn && track.Shape == scene.Unknown && t.odometer.live:
		return true
	}
	// One that was on the move is somewhere else by now.
	return track.Frames > 2 && track.Motion != Moving && t.now-trace.seen < patience
}

// mayHaveSlippedOut reports whether a trace could be out of view by now. Poses lag or are missing,
// so a thing that has been closing in may be a step nearer than its trace.
func (t *Tracker) mayHaveSlippedOut(trace *trace, track *Track, place scene.Point) bool {
	switch {
	case trace.blind:
	case t.now < track.movement.closing:
		trace.step = max(0.15, 1.5*track.movement.step)
	case t.now < t.odometer.moving:
		trace.step = poseLag
	case !trace.held:
		return false
	}
	s := t.scene
	origin := s.Camera.Origin
	distance := place.To(origin)
	nearer := place.Plus(place.Plus(origin, -1), -min(trace.step, distance/2)/max(distance, 0.01))
	nearer.Z = s.HeightInView(nearer, trace.Bottom, trace.Top)
	// A table top rises out of view while its legs stay in it.
	wary := t.now < t.odometer.moving && (track.Missed > 0 || trace.Bottom > origin.Z)
	return !s.Camera.InView(nearer) || s.Camera.IsBlindTo(place, wary)
}

// places is a set of squares of the floor, which keeps a thing that slides out of view from leaving
// a trace in every frame. It wraps round, so far squares may collide.
type places [64]uint64

// claim adds a trace's square, and reports whether it was free.
func (p *places) claim(trace *trace) bool {
	const perMetre = 9
	middle := trace.Middle()
	row, bit := &p[int(middle.X*perMetre+1024)&63], uint64(1)<<(int(middle.Y*perMetre+1024.5)&63)
	free := *row&bit == 0
	*row |= bit
	return free
}
