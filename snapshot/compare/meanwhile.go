package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

// Needed returns the query for the events that the check of a snapshot of some age needs. They are few
// however old it is: the states' totals stand for the rest.
func Needed(age clock.Age) live.Query {
	return live.Query{Since: time.Duration(age + knownDrop), Latest: toldStops}
}

// How many of each kind are told one by one. Of more blockages or stops, only the last few are.
const (
	toldBlockages = 9
	toldStops     = 10
	few           = 3
	toldFinds     = 2
	maxWordText   = 60 // characters
)

// Meanwhile tells in one inert line what has happened in the last while, for want of a saved state.
func Meanwhile(passed clock.Age, state live.State, events []live.Event) string {
	return comparison{was: new(live.State), now: &state, passed: passed, events: events}.meanwhile()
}

// isNew reports whether an event came after the saving. Near that moment its number knows better than its age.
func (c comparison) isNew(event live.Event) bool {
	if last := c.was.Totals.Events; last > 0 && time.Duration(event.Age-c.passed).Abs() < 5*time.Second {
		return event.Number > last
	}
	return event.Age < c.passed
}

// since returns the events after the saving that are of the given kinds.
func (c comparison) since(kinds ...summarize.EventKind) []live.Event {
	return slices.DeleteFunc(slices.Clone(c.events), func(event live.Event) bool {
		return !c.isNew(event) || !slices.Contains(kinds, event.Kind)
	})
}

// added returns by how much the totals have grown since the saving, or zero if that is not known.
func (c comparison) added() live.Totals {
	was, now := c.was.Totals, c.now.Totals
	if was.Events == 0 || now.Events < was.Events || now.Starts == was.Starts && now.Run != was.Run {
		return live.Totals{}
	}
	return live.Totals{
		Driven: now.Driven - was.Driven, Stops: now.Stops - was.Stops, Drops: now.Drops - was.Drops, Blockages: now.Blockages - was.Blockages,
		Blocked: now.Blocked - was.Blocked, Outages: now.Outages - was.Outages, Starts: now.Starts - was.Starts,
	}
}

func (c comparison) meanwhile() string {
	parts := slices.Concat(c.driven(), c.blockages(), c.stops(), c.finds(), c.reports(), c.outages())
	switch up := c.now.Condition.SidecarUp(); {
	case len(parts) == 0 && up:
		return "nothing was recorded."
	case len(parts) == 0:
		return "not known, as " + c.now.Trouble() + "."
	case !up:
		parts = append(parts, "nothing is known of the time since")
	}
	return strings.Join(parts, "; ") + "."
}

// driven is a lower bound where poses were missed, and says nothing of a robot that reports none.
func (c comparison) driven() []string {
	const least = 0.25 // metres that a localiser's noise may come to
	was, now := c.was.Robot.Pose, c.now.Robot.Pose
	if now == nil || now.ByAgent || c.was.Totals.Events == 0 {
		return nil
	}
	metres, restarted := c.added().Driven, c.was.Totals.Run != c.now.Totals.Run
	onMap := func(s *live.State) bool { return s.Seen() != nil && s.Seen().Pose.Frame == summarize.InMap }
	if restarted && was != nil && onMap(c.was) && onMap(c.now) {
		metres = max(metres, math.Hypot(now.Value.X-was.Value.X, now.Value.Y-was.Value.Y))
	}
	partly := restarted || !c.now.Condition.SidecarUp() || len(c.since(summarize.PoseLost, summarize.PoseBack)) > 0
	switch {
	case metres < least && (partly || now.Age >= c.passed):
		return nil
	case metres < least:
		return []string{"stayed in place"}
	case partly:
		return []string{"drove at least " + length(metres)}
	}
	return []string{"drove " + length(metres)}
}

func length(metres float64) string {
	switch {
	case metres < 100:
		return fmt.Sprintf("%.1f m", metres)
	case metres < 2000:
		return fmt.Sprintf("%.0f m", metres)
	}
	return fmt.Sprintf("%.1f km", metres/1000)
}

// spell is a blockage or an outage.
type spell struct {
	live.Event           // that began it, or ended it if that one is no longer kept
	lasted     clock.Age // as far as is known
	ended      clock.Age // how long ago
	state      spellState
}

type spellState uint8

const (
	lasting spellState = iota
	over
	cutShort // by the sidecar's end
)

// spells pairs the events that begin and end something, and returns the spells that were not over by the saving.
func (c comparison) spells(end summarize.EventKind, begin ...summarize.EventKind) (spells []spell) {
	for _, event := range c.events {
		open := slices.IndexFunc(spells, func(s spell) bool { return s.state == lasting && s.Sensor == event.Sensor })
		switch {
		case slices.Contains(begin, event.Kind) && open < 0:
			spells = append(spells, spell{Event: event, lasted: event.Age})
		case event.Kind == end:
			s := spell{event, event.Lasted(), event.Age, over}
			if open >= 0 {
				s.Event, s.lasted = spells[open].Event, cmp.Or(s.lasted, spells[open].Age-event.Age)
				spells = slices.Delete(spells, open, open+1)
			}
			if c.isNew(event) {
				spells = append(spells, s)
			}
		case event.Kind == summarize.SidecarStopped, event.Kind == summarize.SidecarStarted:
			spells = slices.DeleteFunc(spells, func(s spell) bool { return s.state == lasting && !c.isNew(event) })
			for i, s := range spells {
				if s.state == lasting {
					spells[i] = s.cut(event.Age, event.Kind == summarize.SidecarStopped)
				}
			}
		}
	}
	for i, s := range spells {
		if s.state == lasting && !c.now.Condition.SidecarUp() {
			spells[i] = s.cut(0, false)
		}
	}
	return spells
}

// cut ends a spell at an age. Unless that is when the sidecar stopped, its length is not known.
func (s spell) cut(age clock.Age, stoppedThen bool) spell {
	if s.state, s.ended, s.lasted = cutShort, age, 0; stoppedThen {
		s.lasted = s.Age - age
	}
	return s
}

// length returns "15 s", with what qualifies it.
func (s spell) length() string {
	switch {
	case s.lasted <= 0:
		return "an unknown time"
	case s.state == lasting:
		return "the last " + s.lasted.String()
	case s.state == cutShort:
		return "at least " + s.lasted.String()
	}
	return s.lasted.String()
}

func nearStop(event live.Event) string {
	if event.Waypoint == "" {
		return ""
	}
	return " near " + event.Stop()
}

// named returns "a person-sized obstacle", or the like.
func named(o summarize.Obstacle) string {
	name := string(o.AppendName(nil))
	if o.Type == summarize.Unknown {
		return name
	} else if strings.HasPrefix(name, "o") {
		return "an " + name
	}
	return "a " + name
}

func last[T any](values []T, n int) []T { return values[max(len(values)-n, 0):] }

func (s spell) cause() string { return nearStop(s.Event) + " by " + named(s.Obstacle) }

func (c comparison) blockages() []string {
	spells := c.spells(summarize.Unblocked, summarize.Blocked)
	told, added := spells, c.added()
	if len(told) == 0 {
		return nil
	} else if max(len(told), added.Blockages) > toldBlockages {
		told = last(told, few)
	}
	words := []string{"blocked for "}
	for i, s := range told {
		// Those in a row that have one stop and cause share the words for them.
		switch cause := s.cause(); {
		case i+1 == len(told):
			words = append(words, s.length(), cause)
		case cause == told[i+1].cause():
			words = append(words, s.length(), " and ")
		default:
			words = append(words, s.length(), cause, ", then for ")
		}
		if c.isNew(s.Event) {
			added.Blockages--
		}
		if s.state == over {
			added.Blocked -= time.Duration(s.lasted).Seconds()
		}
	}
	text := strings.Join(words, "")
	if more := max(added.Blockages, len(spells)-len(told)); more > 0 {
		text += fmt.Sprintf(", and %s before that", count(more, "time"))
		if added.Blocked > 1 {
			text += " for " + clock.Age(added.Blocked*float64(time.Second)).String() + " in all"
		}
	}
	return []string{text}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func (c comparison) stops() []string {
	// A sidecar that starts finds the robot at its stop anew.
	reached, starts := c.since(summarize.WaypointReached), c.since(summarize.SidecarStarted)
	if was := c.was.Robot.Waypoint; len(reached) > 0 && len(starts) > 0 && was != nil &&
		starts[0].Number < reached[0].Number && sameStop(was.Value, live.Stop{ID: reached[0].Waypoint}) {
		reached = reached[1:]
	}
	if len(reached) == 0 {
		return nil
	}
	text := "reached "
	if all := max(c.added().Stops, len(reached)); all > toldStops {
		text, reached = text+count(all, "stop")+", lately ", last(reached, few)
	}
	var labels []string
	for i, event := range reached {
		if i < len(reached)-few {
			event.Name = ""
		}
		labels = append(labels, event.Stop())
	}
	ago := reached[len(reached)-1].Age.String() + " ago"
	if text += strings.Join(labels, ", "); len(labels) > 1 {
		return []string{text + ", the last " + ago}
	} else if !strings.HasSuffix(text, ")") {
		text += "," // between two figures
	}
	return []string{text + " " + ago}
}

// finds tells of drops, and of the lasting changes that the robot has come by.
func (c comparison) finds() (parts []string) {
	drops := c.since(summarize.DropFound)
	for _, drop := range last(drops, toldFinds) {
		parts = append(parts, "found a drop"+nearStop(drop))
	}
	if more := max(c.added().Drops, len(drops)) - len(parts); more > 0 {
		parts = append(parts, fmt.Sprintf("found %s before that", count(more, "drop")))
	}
	changes := slices.DeleteFunc(c.netChanges(), func(event live.Event) bool { return live.ClassOf(&event.Event) != live.Changes })
	for told := 0; len(changes) > 0; told++ {
		if told == toldFinds {
			return append(slices.Compact(parts), "found more changes, which `depthwatch changes` lists")
		}
		event, how := changes[len(changes)-1], " gone"
		if changes = changes[:len(changes)-1]; event.Kind == summarize.Appeared {
			how = " that is new"
		}
		if i := slices.IndexFunc(changes, func(other live.Event) bool {
			return other.Kind != event.Kind && alike(other.Obstacle, event.Obstacle) && apart(other, event) < movedWithin
		}); i >= 0 {
			changes, how = slices.Delete(changes, i, i+1), " moved"
		}
		parts = append(parts, "found "+named(event.Obstacle)+how+nearStop(event))
	}
	return slices.Compact(parts)
}

// reports tells the robot's last few different statuses, and decisions.
func (c comparison) reports() (parts []string) {
	for _, kind := range [...]summarize.EventKind{summarize.StatusReported, summarize.DecisionReported} {
		events := c.since(kind)
		var texts []string
		for _, event := range events {
			text := `"` + strings.ReplaceAll(inert.Text(event.Text, maxWordText), `"`, "'") + `"`
			texts = append(slices.DeleteFunc(texts, func(other string) bool { return other == text }), text)
		}
		if len(texts) > 0 {
			text := "reported the " + string(kind) + " " + strings.Join(last(texts, few), ", then ")
			if len(texts) > few {
				text += ", and others before"
			}
			parts = append(parts, text)
		}
	}
	return parts
}

func (c comparison) outages() (parts []string) {
	spells := slices.Concat(c.spells(summarize.CameraBack, summarize.CameraStale, summarize.CameraFrozen), c.spells(summarize.PoseBack, summarize.PoseLost))
	slices.SortStableFunc(spells, func(a, b spell) int { return cmp.Compare(b.ended, a.ended) })
	for _, s := range last(spells, few) {
		text := "no depth"
		switch {
		case s.Kind == summarize.PoseLost, s.Kind == summarize.PoseBack:
			text = "pose lost"
		case s.Sensor != "":
			text = "nothing from the sensor " + inert.Text(s.Sensor, maxWordText)
		}
		if text += " for " + s.length(); s.Kind == summarize.CameraFrozen {
			text += " (camera frozen)"
		} else if s.Kind == summarize.CameraStale {
			text += " (camera stale)"
		}
		parts = append(parts, text)
	}
	if more := max(c.added().Outages, len(spells)) - len(parts); more > 0 {
		parts = append(parts, count(more, "outage")+" before that")
	}
	if len(c.since(summarize.OtherMap)) > 0 {
		parts = append(parts, "seems to have come onto another storey or map")
	}
	if jumps := c.since(summarize.Relocalised); len(jumps) > 0 {
		parts = append(parts, fmt.Sprintf("relocalised, last by %.1f m", jumps[len(jumps)-1].Jump))
	}
	return append(parts, c.restarts()...)
}

func (c comparison) restarts() []string {
	events := c.since(summarize.SidecarStarted, summarize.SidecarStopped)
	if len(events) == 0 {
		return nil
	}
	event := events[len(events)-1]
	if event.Kind == summarize.SidecarStopped {
		return []string{"the sidecar stopped " + event.Age.String() + " ago"}
	}
	text := "the sidecar started " + event.Age.String() + " ago"
	if event.Duration > 0 {
		text = fmt.Sprintf("the sidecar was down for %s and restarted %s ago", event.Lasted(), event.Age)
	}
	if starts := c.added().Starts; starts > 1 {
		text += fmt.Sprintf(" (%d starts in all)", starts)
	}
	return []string{text}
}
