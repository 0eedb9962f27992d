package liveview

import (
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

// Day is how far back the journal and the changes on the map reach.
const Day = 24 * time.Hour

// Journal is the day's events, or the newest of them, as the page lists them.
type Journal struct {
	// Run tells this run of the sidecar from others. One that was killed may have shown events that it
	// had not saved, whose numbers the next uses again.
	Run     int64   `json:"run"`
	Entries []entry `json:"entries"` // oldest first
}

type entry struct {
	Number   uint64          `json:"number"`
	Time     time.Time       `json:"time"`
	ShownFor clock.Age       `json:"shown_for"` // until it is a day old
	Text     string          `json:"text"`
	Topic    string          `json:"topic"`   // the narrowest of the page's lists that has it: stops, news or all
	Trouble  bool            `json:"trouble"` // the robot cannot go on, or cannot be watched
	Place    summarize.Place `json:"place,omitzero"`
}

// NewJournal words events, for a run that started at the given time. Only a place on the map holds from one run to the next.
func NewJournal(events []live.Event, started time.Time) Journal {
	troubles := []summarize.EventKind{summarize.Blocked, summarize.CameraStale, summarize.CameraFrozen, summarize.PoseLost, summarize.SidecarStopped}
	entries := make([]entry, len(events))
	for i, e := range events {
		entries[i] = entry{e.Number, e.Time, clock.Age(Day) - e.Age, e.String(), topicOf(&e.Event), slices.Contains(troubles, e.Kind), e.Place}
		if e.Place.Frame != summarize.InMap && e.Time.Before(started) {
			entries[i].Place = summarize.Place{}
		}
	}
	return Journal{started.UnixMilli(), entries}
}

func topicOf(e *summarize.Event) string {
	switch live.ClassOf(e) {
	case live.Passers:
		return "all"
	case live.Changes, live.Drops, live.Arrivals:
		return "news"
	default:
		return "stops" // the way, the robot's own word, and whatever has failed or come back
	}
}
