package summarize

import (
	"time"

	"github.com/depthwatch/depthwatch/summarize/internal/objects"
)

// settled is the number of sightings after which a thing is no longer taken for noise.
const settled = 3

// notice is what the events have said of one track.
type notice struct {
	id       int
	notable  int      // sightings in a row in which it has mattered
	obstacle Obstacle // as it was last seen, once it has been told
}

// noteEvents tells of the obstacles that have come to matter, and of those told that have gone.
// One that ends the way matters at once; one beside it, when it is near and has lasted a few frames.
func (s *Summarizer) noteEvents(blocker *objects.Track) {
	const reach, ofAPart = 3.0, 10 // metres, sightings
	s.noteCleared(s.summary.Timestamp)
	for slot := range s.tracker.Tracks {
		t, n := &s.tracker.Tracks[slot], &s.notices[slot]
		if !t.Visible || n.obstacle.ID != 0 && n.obstacle.ID != t.ID {
			continue
		}
		if n.id != t.ID {
			*n = notice{id: t.ID}
		}
		distance := t.Nearest.Len()
		near := distance < s.options.SlowDistance
		if n.notable++; !near && (!t.InWay || distance >= reach) {
			n.notable = 0
		}
		told := n.obstacle.ID != 0
		if told || t == blocker && near || n.notable >= ofAPart || n.notable >= settled && !t.Parted {
			if n.obstacle = obstacleOf(t); !told {
				s.events = append(s.events, Event{Time: s.summary.Timestamp, Kind: Appeared, Obstacle: n.obstacle})
			}
		}
	}
}

// noteCleared tells of the obstacles that were told, and whose track has ended.
func (s *Summarizer) noteCleared(when time.Time) {
	for slot := range s.notices {
		if n := &s.notices[slot]; n.obstacle.ID != 0 && s.tracker.Tracks[slot].ID != n.id {
			s.events = append(s.events, Event{Time: when, Kind: Cleared, Obstacle: n.obstacle})
			*n = notice{}
		}
	}
}
