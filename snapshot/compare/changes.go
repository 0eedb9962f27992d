package compare

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

const (
	// A thing's place is measured within this many metres, plus this share of its distance.
	placeNoise, placeNoiseShare = 0.08, 0.025
	// leastWidth is the metres that a change must span. Thinner things are seen from one place and not from another.
	leastWidth = 0.12
	// samePlace is the metres within which two reports are of one thing, and movedWithin those within
	// which a thing that went and a like one that came are.
	samePlace, movedWithin = 0.7, 2.5
	// laneWidth is the metres to either side of the robot's middle within which a place is in the way.
	laneWidth = 0.4
	// toldChanges is how many changes the line names.
	toldChanges = 3
	// knownDrop is for how long before a saving a drop that was found is among the agent's findings.
	knownDrop = clock.Age(30 * time.Minute)
)

// thing is something that has come or gone.
type thing struct {
	summarize.Obstacle       // with its place from the robot now
	at                 point // likewise, from the base
}

// worlds lays the saved view and the present one on each other.
type worlds struct {
	comparison
	motion
}

// changes tells what is otherwise around the robot, apart from its own travel.
func (w worlds) changes() []string {
	came := w.standingOnFloor(w.now, w.was, frame{heading: 1}, w.step.apply)
	came = slices.DeleteFunc(came, w.isLeftOver)
	gone := w.standingOnFloor(w.was, w.now, frame{w.step.local(0), 1 / w.step.heading}, w.step.local)
	for _, event := range w.netChanges() {
		at, ok := w.locate(event.Place)
		list := &came
		if event.Kind == summarize.Cleared && !w.isReplaced(event, at) {
			list = &gone
		}
		if ok && w.matters(at) && (w.isReplaced(event, at) || w.bearsOut(event, at)) && !slices.ContainsFunc(*list, near(at, samePlace)) {
			*list = append(*list, w.thingAt(event.Obstacle, at))
		}
	}

	for i, t := range came {
		// Its nearest part may be under the camera's view.
		if t.Direction == summarize.InTheWay && math.Abs(t.Distance-w.now.Ahead.Free) < samePlace && w.now.Ahead.ObstacleID != 0 {
			came[i].Obstacle = w.now.Ending()
		}
	}
	slices.SortFunc(came, func(a, b thing) int { return cmp.Compare(a.Distance, b.Distance) })
	came = slices.CompactFunc(came, func(a, b thing) bool { return a.Obstacle == b.Obstacle })

	var told []string
	for _, t := range came {
		i := slices.IndexFunc(gone, func(g thing) bool { return near(t.at, movedWithin)(g) && alike(g.Obstacle, t.Obstacle) })
		if i < 0 {
			told = append(told, words(t.Obstacle)+" is new")
			continue
		}
		told = append(told, fmt.Sprintf("%s has moved there from %.1f m %s", words(t.Obstacle), gone[i].Distance, gone[i].Direction))
		gone = slices.Delete(gone, i, i+1)
	}
	for _, t := range gone {
		told = append(told, words(t.Obstacle)+" has gone")
	}
	if told = slices.Compact(told); len(told) > toldChanges {
		told = append(told[:toldChanges], fmt.Sprintf("and %d more", len(told)-toldChanges))
	}
	way := w.way(len(told) > 0)
	if slices.ContainsFunc(came, func(t thing) bool { return t.Direction == summarize.InTheWay }) {
		way = "" // that says it all
	}
	return slices.DeleteFunc(slices.Concat([]string{w.newDrop(), way}, told), func(text string) bool { return text == "" })
}

// isLeftOver reports whether a thing is what the grid remembers, behind the robot, of one that has been cleared since.
func (w worlds) isLeftOver(t thing) bool {
	for _, event := range slices.Backward(w.since(summarize.Appeared, summarize.Cleared)) {
		if at, ok := w.locate(event.Place); ok && near(at, samePlace)(t) {
			return event.Kind == summarize.Cleared && real(t.at) < 0 && (t.ID == 0 || t.Remembered)
		}
	}
	return false
}

// isReplaced reports whether another thing ends the way just where one was seen to leave it.
func (w worlds) isReplaced(event live.Event, at point) bool {
	end := w.now.Ending()
	return event.Kind == summarize.Cleared && event.Obstacle.ID != 0 && end.ID != 0 && end.Type != summarize.Wall &&
		w.isInTheWay(at) && math.Abs(real(w.fromFront(at))-w.now.Ahead.Free) < 2*placeNoise
}

// bearsOut reports whether the two views agree with an event, whose place is given from the present base.
// What has gone must have left free floor. What has come must still be there, and is not new to the agent if
// the saved view shows it, unless that one has gone. Beside the way it must be a whole thing: a narrow change
// may be the rim of one that was seen with another error of the pose.
func (w worlds) bearsOut(event live.Event, at point) bool {
	const whole = 0.25 // metres
	switch thing := event.Obstacle; {
	case event.Kind == summarize.Cleared:
		return isFree(&w.now.Outlook.Rays, at, placeNoise) && (thing.Width >= whole || thing.ID != 0)
	case thing.ID != 0:
		return w.isInTheWay(at) && shows(w.now, at) || slices.ContainsFunc(w.now.Obstacles, func(o summarize.Obstacle) bool { return o.ID == thing.ID && o.Type != summarize.Wall })
	case shows(w.was, w.step.apply(at)) && !slices.ContainsFunc(w.since(summarize.Cleared), func(e live.Event) bool { return apart(e, event) < samePlace }):
		return false
	case w.isInTheWay(at):
		return shows(w.now, at)
	default:
		return thing.Width >= whole && slices.ContainsFunc(w.now.Obstacles, func(o summarize.Obstacle) bool {
			return cmplx.Abs(placeOf(o, w.now)-at) < samePlace && o.Width < 1.5*thing.Width && alike(o, thing)
		})
	}
}

// shows reports whether a state has a thing at a point from its base.
func shows(state *live.State, p point) bool {
	rays := &state.Outlook.Rays
	for i, ray := range rays {
		if ray.Hits() && cmplx.Abs(cmplx.Rect(ray.Free(), rays.Bearing(i))-p) < samePlace/2 {
			return true
		}
	}
	return slices.ContainsFunc(state.Seen().Obstacles, func(o summarize.Obstacle) bool { return cmplx.Abs(placeOf(o, state)-p) < samePlace/2 })
}

func near(at point, within float64) func(thing) bool {
	return func(t thing) bool { return cmplx.Abs(t.at-at) < within }
}

// alike goes by height. A plinth is person-sized from one side and not from another.
func alike(a, b summarize.Obstacle) bool {
	return a.PersonSized && b.PersonSized || math.Abs(a.Height-b.Height) < 0.15+0.2*a.Height
}

func words(o summarize.Obstacle) string {
	o.Remembered, o.Motion = false, ""
	return string(o.AppendWords(nil))
}

// standingOnFloor returns the things of one view that stand where the other has free floor. The view's
// base is at a pose from the present one, and toOther takes its points to the other's base.
func (w worlds) standingOnFloor(view, other *live.State, from frame, toOther func(point) point) (things []thing) {
	rays := &view.Outlook.Rays
	var run []point
	finish := func() {
		if len(run) > 1 && cmplx.Abs(run[0]-run[len(run)-1])+cmplx.Abs(run[0])*summarize.RayAngle >= leastWidth {
			if at := slices.MinFunc(run, func(a, b point) int { return cmp.Compare(w.rank(from.apply(a)), w.rank(from.apply(b))) }); w.matters(from.apply(at)) {
				things = append(things, w.thingAt(listedAt(view, run), from.apply(at)))
			}
		}
		run = run[:0]
	}
	for i, ray := range rays {
		p := cmplx.Rect(ray.Free(), rays.Bearing(i))
		there := toOther(p)
		distance := max(ray.Free(), cmplx.Abs(there))
		margin := w.errorAt(distance) + placeNoise + placeNoiseShare*distance
		if !ray.Hits() || !isFree(&other.Outlook.Rays, there, margin) {
			continue
		}
		if len(run) > 0 && cmplx.Abs(p-run[len(run)-1]) > samePlace/2 {
			finish()
		}
		run = append(run, p)
	}
	finish()
	return things
}

// isFree reports whether the rays show free floor at a point, and for some metres all round it.
func isFree(rays *summarize.Rays, p point, margin float64) bool {
	distance, bearing := cmplx.Polar(p)
	sides := int(math.Asin(min(margin/distance, 1))/summarize.RayAngle + 0.5)
	for i := -sides; i <= sides; i++ {
		aside := distance * math.Sin(float64(i)*summarize.RayAngle)
		if rays.Towards(bearing+float64(i)*summarize.RayAngle).Free() < distance+math.Sqrt(max(margin*margin-aside*aside, 0)) {
			return false
		}
	}
	return true
}

// listedAt returns the obstacle that a state lists at some points, or else a plain one.
func listedAt(state *live.State, points []point) summarize.Obstacle {
	found, least := summarize.Obstacle{Type: summarize.Object}, samePlace/2
	for _, o := range state.Seen().Obstacles {
		for _, p := range points {
			if metres := cmplx.Abs(placeOf(o, state) - p); metres < least && o.Type != summarize.Drop {
				found, least = o, metres
			}
		}
	}
	return found
}

// placeOf returns a listed obstacle's nearest point, from the base.
func placeOf(o summarize.Obstacle, state *live.State) point {
	return complex(state.Outlook.Front, 0) + cmplx.Rect(o.Distance, o.Bearing*math.Pi/180)
}

func (w worlds) fromFront(p point) point { return p - complex(w.now.Outlook.Front, 0) }

func (w worlds) isInTheWay(p point) bool {
	ahead := w.fromFront(p)
	return real(ahead) > 0 && real(ahead) < w.now.Ahead.Free+samePlace && math.Abs(imag(ahead)) < laneWidth
}

// matters reports whether a point, from the present base, is near the robot or in its way.
func (w worlds) matters(p point) bool {
	return cmplx.Abs(w.fromFront(p)) <= summarize.Vicinity || w.isInTheWay(p)
}

// rank is least for the point of a thing that is most worth naming.
func (w worlds) rank(p point) float64 {
	if w.isInTheWay(p) {
		return real(p) - 100
	}
	return cmplx.Abs(w.fromFront(p))
}

// thingAt places an obstacle at a point from the present base. One that is listed there keeps the summary's figures.
func (w worlds) thingAt(o summarize.Obstacle, at point) thing {
	for _, listed := range w.now.Obstacles {
		if listed.ID == o.ID && listed.Type != summarize.Wall && cmplx.Abs(placeOf(listed, w.now)-at) < samePlace {
			return thing{listed, at}
		}
	}
	distance, bearing := cmplx.Polar(w.fromFront(at))
	switch o.Distance = distance; {
	case w.isInTheWay(at):
		o.Direction = summarize.InTheWay
	case math.Abs(bearing) > 0.75*math.Pi:
		o.Direction = "behind"
	case bearing > 0:
		o.Direction = summarize.Left
	default:
		o.Direction = summarize.Right
	}
	if o.Type == summarize.Wall { // a thing that stands against one
		o.Type = summarize.Object
	}
	return thing{o, at}
}

// locate returns an event's place from the present base, if the two are in one frame.
func (w worlds) locate(place summarize.Place) (point, bool) {
	return frameOf(w.now.Pose).local(complex(place.X, place.Y)), place.Frame == w.now.Pose.Frame
}

// netChanges returns the events of things that have come or gone since the saving, without those that were undone.
func (c comparison) netChanges() (net []live.Event) {
	// What was met on the way and then left it was never part of the saved world. A lasting change has no ID.
	wasKnown := func(o summarize.Obstacle) bool {
		return o.ID == 0 || c.was.Seen() != nil && slices.ContainsFunc(c.was.Seen().Obstacles, func(saved summarize.Obstacle) bool { return saved.ID == o.ID })
	}
	events := c.since(summarize.Appeared, summarize.Cleared, summarize.OtherMap)
	for i, event := range events {
		if event.Kind == summarize.OtherMap { // the lasting ones so far were another storey's doing
			net = slices.DeleteFunc(net, func(earlier live.Event) bool { return earlier.Obstacle.ID == 0 })
			continue
		}
		undoes := func(earlier live.Event) bool {
			return earlier.Kind != event.Kind && earlier.Kind != summarize.OtherMap && (event.Obstacle.ID != 0 && earlier.Obstacle.ID == event.Obstacle.ID ||
				apart(earlier, event) < samePlace && alike(earlier.Obstacle, event.Obstacle))
		}
		before := len(net)
		net = slices.DeleteFunc(net, undoes)
		isNet := len(net) == before
		if event.Kind == summarize.Appeared {
			isNet = isNet || inTheWay(event.Obstacle) // which matters, whatever stood there once
		} else {
			isNet = isNet && wasKnown(event.Obstacle) && !slices.ContainsFunc(events[:i], undoes)
		}
		if isNet {
			net = append(net, event)
		}
	}
	return net
}

// apart returns the metres between the places of two events.
func apart(a, b live.Event) float64 { return math.Hypot(a.Place.X-b.Place.X, a.Place.Y-b.Place.Y) }

// newDrop tells of a drop nearby that was neither in the saved view nor lately found before the saving.
func (w worlds) newDrop() string {
	drop, ok := NearestDrop(&w.now.Summary)
	if !ok {
		return ""
	}
	at := placeOf(drop, w.now)
	// The nearest point of an edge slides along it.
	reach := min(drop.Width+samePlace, summarize.Vicinity)
	known := slices.ContainsFunc(w.was.Seen().Obstacles, func(o summarize.Obstacle) bool {
		return o.Type == summarize.Drop && o.Distance <= summarize.Vicinity && cmplx.Abs(placeOf(o, w.was)-w.step.apply(at)) < reach
	})
	for _, event := range w.events {
		if found, ok := w.locate(event.Place); ok && event.Kind == summarize.DropFound && cmplx.Abs(found-at) < reach {
			known = !w.isNew(event) && (known || event.Age-w.passed < knownDrop)
		}
	}
	if known {
		return ""
	}
	return words(drop) + " is new to you"
}

// NearestDrop returns the nearest drop that a summary lists within [summarize.Vicinity], if there is one.
func NearestDrop(s *summarize.Summary) (summarize.Obstacle, bool) {
	for _, o := range append([]summarize.Obstacle{s.Ending()}, s.Obstacles...) {
		if o.Type == summarize.Drop && o.Distance <= summarize.Vicinity {
			return o, true
		}
	}
	return summarize.Obstacle{}, false
}

// describe words the item of a comparison in the world's coordinates.
func (w worlds) describe(item Item, changes []string) string {
	which := strings.Join(changes, "; ")
	present := ". From where it is now: " + item.Now.String()
	switch {
	case w.isStill() && which != "":
		return item.words(w.passed, "") + ". What changed: " + which
	case which != "":
		return which + present + item.caveat()
	case item.Verdict == Unchecked, w.isStill() && item.Was.Text == item.Now.Text:
		return item.words(w.passed, "")
	}
	return "nothing has changed around the robot" + present
}
