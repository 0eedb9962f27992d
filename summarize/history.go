package summarize

import (
	"cmp"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// history is what it takes to tell what happens to the robot itself, as against its surroundings.
type history struct {
	blockage         blockage
	status, decision word
	reported         float64 // the seconds of the last report: they go on when readings have stopped
	localisation     localisation
	reckoning        reckoning
	place            Place // the robot's, by the latest reading or report
}

// noteHistory raises the events of the robot itself that a reading shows, and locates all of that reading's.
func (s *Summarizer) noteHistory(from *sensor) {
	s.history.place = s.summary.Pose.Place()
	if !from.frozen {
		s.watchWay()
		s.watchPoses()
	}
	s.tellWords()
	s.Locate(s.events)
}

// Locate completes events with the robot's place, where they have none, and with their stop. Those of
// [Summarizer.Events] are complete already.
func (s *Summarizer) Locate(events []Event) {
	for i := range events {
		events[i].Locate(s.history.place, s.options.Stops, s.Position())
	}
}

// timeAt returns the time of some of the clock's seconds.
func (s *Summarizer) timeAt(seconds float64) time.Time {
	return s.clock.stamp.Add(time.Duration((seconds - s.clock.now) * float64(time.Second))).Round(time.Millisecond)
}

// The way must be short for blockedAfter seconds to be a blockage, and open for openAfter to end one.
const blockedAfter, openAfter = 2.0, 0.5

// blockage is a stretch of time in which the way is inside the stop distance.
type blockage struct {
	began, opened float64 // seconds; zero for not yet
	place         Place
	cause         Obstacle
	told          bool
	// at is where the robot is to within a step, and moved when it came there. It last stood at stood, until waited.
	at, stood     geom.Vec2
	moved, waited float64
	// passing says that the robot is driving over what had blocked it.
	passing bool
}

// watchWay dates both events of a blockage to when the way changed, and not to when that was certain.
func (s *Summarizer) watchWay() {
	const step = 0.05 // metres
	b, now, free := &s.history.blockage, s.clock.now, s.summary.Ahead.Free
	if s.base.At.To(b.at) > step {
		b.at, b.moved = s.base.At, now
	} else if now-b.moved > openAfter {
		b.stood, b.waited, b.passing = b.at, now, false
	}
	// The adviser's leaning keeps noise from ending a blockage, but must not make one.
	switch isShort := s.adviser.urgency >= blocked && (b.told || free < s.options.StopDistance); {
	case !isShort:
		if b.opened, b.passing = cmp.Or(b.opened, now), false; now-b.opened >= openAfter {
			s.endBlockage(b.opened)
		}
	case b.passing:
	case b.told && free < step && b.moved == now && b.waited > b.began+blockedAfter && b.at.To(b.stood) > 2*step:
		// What goes from under the camera's view is remembered until the robot drives over it. It had gone when that set off.
		s.endBlockage(b.waited)
		b.passing = true
	default:
		if b.began, b.opened = cmp.Or(b.began, now), 0; !b.told && now-b.began >= blockedAfter {
			b.told, b.place, b.cause = true, s.history.place, s.summary.Ending()
			s.events = append(s.events, Event{Time: s.timeAt(b.began), Kind: Blocked, Place: b.place, Obstacle: b.cause})
		}
	}
}

func (s *Summarizer) endBlockage(seconds float64) {
	b := &s.history.blockage
	if b.told {
		s.events = append(s.events, Event{Time: s.timeAt(seconds), Kind: Unblocked, Place: b.place, Obstacle: b.cause, Duration: tenths(seconds - b.began)})
	}
	b.began, b.opened, b.told = 0, 0, false
}

// Ending returns what ends the way ahead, at the free distance. It has only a type and that place if
// no listed obstacle does, and is zero if the way is free to the end of the range.
func (s *Summary) Ending() Obstacle {
	if s.Ahead.Until == UntilRange {
		return Obstacle{}
	}
	ending := Obstacle{Type: Unknown}
	switch s.Ahead.Until {
	case UntilObstacle:
		ending.Type = Object
	case UntilDrop:
		ending.Type = Drop
	}
	for _, o := range s.Obstacles {
		if o.ID == s.Ahead.ObstacleID && o.ID != 0 {
			ending = o
		}
	}
	ending.Direction, ending.Distance = InTheWay, s.Ahead.Free
	return ending
}

// A status that holds a counter is another in every report. After wordBurst changes, the latest is
// told only once in wordInterval seconds.
const wordBurst, wordInterval = 100, 2.0

// word is a status or a decision of the robot's.
type word struct {
	heard, told string
	at          time.Time // of heard
	spentUntil  float64   // seconds
}

func (s *Summarizer) hearWords(report *depth.Report) {
	if (report.Status != "" || report.Decision != "") && !report.Time.IsZero() {
		s.history.reported = s.clock.seconds(report.Time)
	}
	s.history.status.hear(report.Status, report.Time)
	s.history.decision.hear(report.Decision, report.Time)
	s.tellWords()
}

func (w *word) hear(text string, at time.Time) {
	if text != "" && text != w.heard {
		w.heard, w.at = text, at
	}
}

func (s *Summarizer) tellWords() {
	s.tellWord(&s.history.status, StatusReported)
	s.tellWord(&s.history.decision, DecisionReported)
}

func (s *Summarizer) tellWord(w *word, kind EventKind) {
	if w.heard == w.told {
		return
	}
	now := max(s.clock.now, s.history.reported)
	if w.spentUntil-now < wordBurst*wordInterval {
		w.told, w.spentUntil = w.heard, max(w.spentUntil, now)+wordInterval
		s.events = append(s.events, Event{Time: w.at, Kind: kind, Text: w.heard})
	}
}
