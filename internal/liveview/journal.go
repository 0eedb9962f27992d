package liveview

import (
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize"
)

// Day is how far back the journal and the changes on the map reach.
const Day = 24 * time.Hour

// Entry is a line of the journal.
type Entry struct {
	Number  uint64          `json:"number"`
	Time    time.Time       `json:"time"`
	Text    string          `json:"text"`
	Topic   string          `json:"topic"`   // the narrowest of the page's lists that has it: stops, news or all
	Trouble bool            `json:"trouble"` // the robot cannot go on, or cannot be watched
	Place   summarize.Place `json:"place,omitzero"`
}

// NewJournal words events. Only a place on the map holds from one run of the sidecar to the next.
func NewJournal(events []live.Event, started time.Time) []Entry {
	troubles := []summarize.EventKind{summarize.Blocked, summarize.CameraStale, summarize.CameraFrozen, summarize.PoseLost, summarize.SidecarStopped}
	entries := make([]Entry, len(events))
	for i, e := range events {
		entries[i] = Entry{e.Number, e.Time, e.String(), topicOf(e.Event), slices.Contains(troubles, e.Kind), e.Place}
		if e.Place.Frame != summarize.InMap && e.Time.Before(started) {
			entries[i].Place = summarize.Place{}
		}
	}
	return entries
}

func topicOf(e summarize.Event) string {
	switch e.Kind {
	case summarize.Appeared, summarize.Cleared:
		if e.Obstacle.PersonSized || e.Obstacle.Motion != "" {
			return "all"
		}
		return "news"
	case summarize.WaypointReached, summarize.DropFound, summarize.Relocalised:
		return "news"
	}
	return "stops" // the way, the robot's own word, and whatever has failed or come back
}
