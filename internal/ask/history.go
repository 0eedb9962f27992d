package ask

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
	"github.com/depthwatch/depthwatch/summarize/route"
)

const (
	// Lately is how far back a question looks unless it says, or is about one place or one kind of event.
	Lately = time.Hour
	// nearRadius is the metres within which something is near a place.
	nearRadius = 3.0
	// An answer lists no more than this many changes, and as many events.
	mostListed = 12
)

// vicinity tells what is near a stop or a place.
type vicinity struct {
	name  string
	stop  string // the label of what it is near, if that is a stop
	place summarize.Place

	called map[route.Stop]bool // by that label; a week of events names the same few stops
}

func (v *vicinity) holds(place summarize.Place, id, name string) bool {
	if v.name == "" || places.Apart(v.place, place) <= nearRadius {
		return true
	} else if v.called == nil {
		v.called = make(map[route.Stop]bool)
	}
	stop := route.Stop{ID: id, Name: name}
	if _, known := v.called[stop]; !known {
		v.called[stop] = stop.IsCalled(v.stop)
	}
	return v.called[stop]
}

func (v *vicinity) holdsEvent(e *summarize.Event) bool { return v.holds(e.Place, e.Waypoint, e.Name) }

// vicinityOf reads "here", "X,Y", or a stop's id or name. Nothing is everywhere.
func (k *Knowledge) vicinityOf(near string) (vicinity, error) {
	near = strings.TrimSpace(near)
	stops, robot := k.Map.Site().Stops, summarize.Place{Frame: summarize.InMap}
	if seen := k.State.Seen(); seen != nil {
		robot = seen.Pose.Place()
	}
	x, y, isPlace := parsePlace(near)
	switch stop, found := route.Find(stops, near); {
	case near == "":
		return vicinity{}, nil
	case found && stop.Placed:
		return vicinity{name: stopName(stop.ID, stop.Name), stop: stop.ID, place: summarize.Place{X: stop.X, Y: stop.Y, Frame: summarize.InMap}}, nil
	case isPlace:
		return vicinity{name: fmt.Sprintf("%g, %g", x, y), place: summarize.Place{X: x, Y: y, Frame: robot.Frame}}, nil
	case strings.EqualFold(near, "here") && k.State.Seen() == nil:
		return vicinity{}, invalid("it is not known where the robot is, as %s: give a stop, or X,Y in metres", k.State.Trouble())
	case strings.EqualFold(near, "here"):
		return vicinity{name: "the robot", place: robot}, nil
	case !found && len(stops) > 0:
		return vicinity{}, noSuchStop(near, stops)
	default: // a robot with no route names its own stops
		return vicinity{name: stopName(cmp.Or(stop.ID, near), stop.Name), stop: cmp.Or(stop.ID, near)}, nil
	}
}

// Near wants the events within 3 m of a stop, of "X,Y" or of "here", and those whose nearest stop that is.
func (k *Knowledge) Near(near string) (live.Filter, error) {
	v, err := k.vicinityOf(near)
	return v.holdsEvent, err
}

// Changes returns the net changes that were found in the last while, oldest first.
func (k *Knowledge) Changes(since time.Duration) []places.Change {
	return k.Map.Changes(time.Now().Add(-since))
}

// describeChange tells of a change in one line.
func (k *Knowledge) describeChange(c places.Change) string {
	thing := "something"
	if c.PersonSized {
		thing = "something person-sized,"
	}
	text := fmt.Sprintf("%s: %s %.1f m wide", c.Kind, thing, c.Width)
	if c.Height > 0 {
		text += fmt.Sprintf(" and %.1f m high", c.Height)
	}
	if c.Elsewhere {
		text += " at " + coordinates(c.Place) + " on another storey or map"
	} else {
		text += " " + k.where(c.Place)
	}
	if c.Waypoint != "" {
		text += ", near " + stopName(c.Waypoint, c.Name)
	}
	if c.Map != "" {
		text += ", on the map " + inert.Text(c.Map, longestName)
	}
	return fmt.Sprintf("%s, between %s and %s ago", text, ago(c.After), ago(c.Before))
}

// Topic is what a question about the past is of.
type Topic string

// The topics. None is all of them.
const (
	OfChanges   Topic = "changes"
	OfDrops     Topic = "drops"
	OfBlockages Topic = "blockages"
	OfEvents    Topic = "events"
)

// covers reports whether an event is of the topic. An answer about all has the changes in a list of their own.
func (t Topic) covers(e *summarize.Event) bool {
	class := live.ClassOf(e)
	return t == OfEvents || t == OfDrops && class == live.Drops || t == OfBlockages && (class == live.Blockages || class == live.Passers) ||
		t == "" && class != live.Changes
}

// Past is a question about what has happened.
type Past struct {
	About Topic
	Near  string
	Since string
	// All lists every change, and not only the newest.
	All bool
}

// Span returns how far back the question looks.
func (p Past) Span() (time.Duration, error) {
	if !slices.Contains([]Topic{"", OfChanges, OfDrops, OfBlockages, OfEvents}, p.About) {
		return 0, invalid("about is one of changes, drops, blockages and events")
	} else if p.Near != "" || p.About == OfDrops || p.About == OfBlockages {
		return ParseSince(p.Since, live.KeepEvents)
	}
	return ParseSince(p.Since, Lately)
}

// History is what has happened, in words.
type History struct {
	Answer string `json:"answer"`
}

// A Finder returns the wanted events of the last while, oldest first.
type Finder func(since time.Duration, wanted live.Filter) ([]live.Event, error)

// History answers a question about the past.
func (k *Knowledge) History(past Past, find Finder) (History, error) {
	since, err := past.Span()
	if err != nil {
		return History{}, err
	}
	v, err := k.vicinityOf(past.Near)
	if err != nil {
		return History{}, err
	}
	scope := func(since time.Duration) string {
		if v.name == "" {
			return fmt.Sprintf("in the last %s", clock.Age(since))
		}
		return fmt.Sprintf("near %s in the last %s", v.name, clock.Age(since))
	}
	var lines []string
	if past.About == "" || past.About == OfChanges {
		lines = k.tellChanges(&v, since, scope(since), past.All)
	}
	if past.About != OfChanges {
		events, err := find(since, func(e *summarize.Event) bool { return past.About.covers(e) && v.holdsEvent(e) })
		if err != nil {
			return History{}, err
		}
		lines = append(lines, k.tellEvents(past.About, events, scope(min(since, live.KeepEvents)))...)
	}
	if k.State.Stale {
		lines = append(lines, "Nothing is being seen now: "+k.State.Trouble()+".")
	}
	return History{strings.Join(lines, "\n")}, nil
}

func (k *Knowledge) tellChanges(v *vicinity, since time.Duration, scope string, all bool) []string {
	isFar := func(c places.Change) bool {
		return !v.holds(c.Place, c.Waypoint, c.Name) || c.Elsewhere && v.name != "" && v.stop == ""
	}
	changes := slices.DeleteFunc(k.Changes(since), isFar)
	most := mostListed
	if all {
		most = len(changes)
	}
	lines := listNewest(changes, most, "Lasting changes found "+scope, k.describeChange)
	if len(changes) == 0 {
		lines[0] += " Only places that were seen twice are compared."
	}
	if older := slices.DeleteFunc(k.Map.Changes(time.Time{}), func(c places.Change) bool { return isFar(c) || time.Since(c.Before) < since }); len(older) > 0 {
		lines = append(lines, fmt.Sprintf("Found earlier: %d, the last %s ago.", len(older), ago(older[len(older)-1].Before)))
	}
	if seen := k.State.Seen(); seen != nil && seen.Pose.Frame != summarize.InMap {
		lines = append(lines, "The robot reports no pose on a map, so only what it saw in its last few metres is compared.")
	}
	return lines
}

func (k *Knowledge) tellEvents(about Topic, events []live.Event, scope string) []string {
	passers := 0
	events = slices.DeleteFunc(events, func(e live.Event) bool {
		class := live.ClassOf(&e.Event)
		if class == live.Passers && e.Kind == summarize.Appeared {
			passers++
		}
		return class == live.Passers
	})
	heading := "Events "
	switch about {
	case OfDrops:
		heading = "Drops found "
	case OfBlockages:
		heading, events = "Blockages ", blockages(events)
	}
	lines := listNewest(events, mostListed, heading+scope, k.describeEvent)
	if passers > 0 {
		lines = append(lines, fmt.Sprintf("Times that someone or something passed through the robot's way: %d.", passers))
	}
	return lines
}

// describeEvent tells of an event in one line. How a thing lay from the robot then is left out, as it could pass for now.
func (k *Knowledge) describeEvent(e live.Event) string {
	if e.Obstacle.Type != "" && e.Kind != summarize.DropFound {
		e.Text = string(e.Obstacle.AppendName(nil))
	}
	e.Obstacle = summarize.Obstacle{}
	return fmt.Sprintf("%s ago, %s: %s", e.Age, k.where(e.Place), e)
}

// blockages gives each blockage as one event, with the length that its end tells.
func blockages(events []live.Event) (joined []live.Event) {
	for _, e := range events {
		if last := len(joined) - 1; e.Kind == summarize.Unblocked && last >= 0 && joined[last].Kind == summarize.Blocked {
			joined[last] = e
		} else {
			joined = append(joined, e)
		}
	}
	return joined
}

// listNewest returns a heading with the count of some things, which are oldest first, and a line for each of the newest.
func listNewest[T any](things []T, most int, heading string, describe func(T) string) []string {
	switch {
	case len(things) == 0:
		return []string{heading + ": none."}
	case len(things) > most:
		heading += fmt.Sprintf(": %d. The newest %d:", len(things), most)
	default:
		heading += fmt.Sprintf(": %d, newest first.", len(things))
	}
	lines := []string{heading}
	for _, thing := range slices.Backward(things[max(len(things)-most, 0):]) {
		lines = append(lines, "- "+describe(thing))
	}
	return lines
}
