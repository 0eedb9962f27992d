package ask

import (
	"fmt"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// Way is how the robot could get somewhere.
type Way struct {
	To string `json:"to"`
	places.Way
	Answer string `json:"answer"`
}

// goal is where a way is to lead.
type goal struct {
	name         string
	x, y, within float64
	// trouble says why the robot's place against it is not known.
	trouble string
}

// goalOf reads "X,Y", or a stop's id or name. Nothing, or "next", is the next stop.
func (k *Knowledge) goalOf(to string) (goal, error) {
	const within = 0.15 // metres of a place, at which it counts as reached
	site := k.Map.Site()
	stop, found := route.Find(site.Stops, to)
	if x, y, ok := parsePlace(to); ok && !found {
		return goal{name: fmt.Sprintf("%g, %g", x, y), x: x, y: y, within: within}, nil
	}
	if !found && (to == "" || strings.EqualFold(to, "next")) {
		if k.State.Stale {
			return goal{name: "the next stop"}, nil
		} else if stop, found = route.Find(site.Stops, k.State.Route.Next); !found {
			return goal{}, invalid("no next stop is known: give a stop, or X,Y in metres")
		}
	}
	if !found && len(site.Stops) == 0 && k.State.Stale {
		return goal{name: stopName(to, "")}, nil
	} else if !found {
		return goal{}, noSuchStop(to, site.Stops)
	}
	g := goal{name: stopName(stop.ID, stop.Name), x: stop.X, y: stop.Y, within: site.ArrivalRadius}
	if !stop.Placed {
		g.trouble = "the route gives no x and y for it"
	} else if k.State.Pose.Frame == summarize.Estimated {
		g.trouble = "the robot reports no pose, so it is not known where it is on the route"
	}
	return g, nil
}

// Way plans a way to a stop or a place. The state is unknown while depth is not fresh, whatever is remembered.
func (k *Knowledge) Way(to string) (Way, error) {
	g, err := k.goalOf(strings.TrimSpace(to))
	if err != nil {
		return Way{}, err
	}
	way := Way{To: g.name, Way: places.Way{State: places.NotKnown, Points: []summarize.Place{}}}
	nearby, trouble := k.present()
	if trouble == "" {
		trouble = g.trouble
	}
	if trouble != "" {
		way.Answer = fmt.Sprintf("The way to %s is unknown: %s.", g.name, trouble)
		return way, nil
	}
	if way.Way, err = k.Map.Way(nearby, g.x, g.y, g.within); err != nil {
		return Way{}, Invalid(err.Error())
	}
	way.Answer = k.noting(fmt.Sprintf("The way to %s %s", g.name, k.describeWay(&way.Way)))
	return way, nil
}

func (k *Knowledge) describeWay(way *places.Way) string {
	switch {
	case way.State == places.Blocked && way.Detour > 0:
		return fmt.Sprintf("is blocked by %s. No way round has been seen; one of %.0f m would lead over unseen floor.", k.describeBlocker(way.BlockedBy), way.Detour)
	case way.State == places.Blocked:
		return fmt.Sprintf("is blocked by %s. There is no way round.", k.describeBlocker(way.BlockedBy))
	case way.State == places.NotKnown && len(way.Points) == 0:
		return "is unknown: none was found within the search's limits."
	}
	size := fmt.Sprintf("%.1f m long", way.Length)
	if way.Narrowest < places.Wide {
		size += fmt.Sprintf(", %.1f m wide at its narrowest", way.Narrowest)
	}
	switch {
	case way.State == places.NotKnown && way.BlockedBy != nil:
		return fmt.Sprintf("is unknown. In the direct way is %s. A way round may be %s, but %.1f m of it has not been seen.", k.describeBlocker(way.BlockedBy), size, way.Unseen)
	case way.State == places.NotKnown:
		return fmt.Sprintf("is unknown: nothing is known to block it, but %.1f m of it has not been seen. It may be %s.", way.Unseen, size)
	}
	text := fmt.Sprintf("is open: %s, all of it seen in the last %s.", size, seconds(max(way.Age, 0.1)))
	if way.Remembered > 0 {
		text = fmt.Sprintf("was open when last seen: %s. Of that, %.1f m is only remembered, from up to %s ago.", size, way.Remembered, seconds(way.Age))
	}
	if way.Passes != nil {
		text += fmt.Sprintf(" It leads round %s.", k.describeBlocker(way.Passes))
	}
	return text
}

func (k *Knowledge) describeBlocker(b *places.Blocker) string {
	text := "an obstacle"
	switch {
	case b.Type == summarize.Drop:
		text = "a drop"
	case b.Type == summarize.Unknown:
		text = "something unknown"
	case b.PersonSized:
		text = "a person-sized obstacle"
	}
	text += fmt.Sprintf(" after %.1f m, %s, seen %s ago", b.Distance, k.where(b.Place), seconds(b.Age))
	if !b.Appeared.IsZero() {
		text += fmt.Sprintf(" and first found %s ago", ago(b.Appeared))
	}
	return text
}

func ago(then time.Time) clock.Age { return clock.Age(max(time.Since(then), 0)) }
