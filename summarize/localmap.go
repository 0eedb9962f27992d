package summarize

import (
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/objects"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// LocalMap is a copy of what a Summarizer knows of the robot's surroundings, for package places to
// work on outside the hot loop. Its places are in the grid's own coordinates, which never jump.
type LocalMap struct {
	// Time is that of the latest reading, and Origin says whether that was a stand-in's. Both are the caller's to replace.
	Time   time.Time
	Origin depth.Origin
	// Seconds is the same moment on the clock of the marks and the sayings.
	Seconds float64

	Grid    *grid.Grid
	Things  [grid.Owners]Thing // in their owners' slots
	Sights  []Sight            // one for each layer
	Ahead   Ahead
	Sayings [sayings]Saying

	Base geom.Pose
	// Doubt adds up the metres of its motion that neither its poses nor the view have fixed.
	Doubt float64
	// Frame is that of the summary's pose, and Outward takes places into it.
	Frame   PoseFrame
	Outward geom.Pose
	Chart
}

// Chart is what the robot has said of its map, and how often the grid has been emptied.
type Chart struct {
	MapName          string
	MapPoses, Resets int
}

// noteChart takes what a report says of the robot's map. The drops of one map are not another's.
func (s *Summarizer) noteChart(report *depth.Report) {
	if report.Pose != nil {
		s.chart.MapPoses++
	}
	if report.Map != "" && report.Map != s.chart.MapName {
		s.chart.MapName, s.edges.count = report.Map, 0
	}
}

// Thing is what is known of the owner of some marks.
type Thing struct {
	Owner    grid.Owner
	Obstacle Obstacle
	Visible  bool
	Walks    bool // or has done so, and may only have paused
	// MayBePerson is false for what is person-sized but of one height all across, as a plinth is.
	MayBePerson bool
}

// Sight is what one sensor looks at.
type Sight struct {
	Current bool
	Flat    bool // a lidar
	Edge    geom.Pose
	Origin  geom.Vec2 // from Edge
	Free    [geom.Sectors]sense.Span
	// Its view reaches up to Ceiling metres, and Rise more for each metre along Heading, which is on Edge's axes.
	Ceiling, Rise float64
	Heading       geom.Vec2
}

// Top returns the height up to which the view reaches over a place.
func (s *Sight) Top(p geom.Vec2) float64 {
	return s.Ceiling + s.Rise*s.Edge.Local(p).Sub(s.Origin).Dot(s.Heading)
}

// Seconds returns the time of the latest reading, on the clock of [LocalMap.Seconds].
func (s *Summarizer) Seconds() float64 { return s.clock.now }

// CopyMap overwrites a LocalMap, which is the zero value or was last filled by s. It allocates only the first time.
func (s *Summarizer) CopyMap(to *LocalMap) {
	if to.Grid == nil {
		to.Grid, to.Sights = grid.New(s.robot.Footprint, len(s.sensors)), make([]Sight, len(s.sensors))
	}
	s.grid.CopyTo(to.Grid)
	_, toWorld := s.poses.Outside()
	to.Time, to.Seconds, to.Ahead, to.Sayings = s.summary.Timestamp, s.clock.now, s.summary.Ahead, s.noticer.sayings
	to.Base, to.Frame, to.Outward, to.Chart = s.base, s.describePose().Frame, toWorld.Inverse(), s.chart
	to.Doubt = s.history.reckoning.doubt
	for i, from := range s.sensors {
		sight := &to.Sights[i]
		if sight.Flat, sight.Current = from.lidar != nil, from.isCurrent(s.clock.now); sight.Current {
			o := from.Observation()
			_, near := from.Heights(o.Origin.Add(o.Heading))
			_, far := from.Heights(o.Origin.Add(o.Heading.Scale(2)))
			near, far = min(near, 2*s.robot.Height), min(far, 4*s.robot.Height)
			sight.Edge, sight.Origin, sight.Free, sight.Ceiling, sight.Rise = from.edge, o.Origin, o.Free, 2*near-far, far-near
			sight.Heading = o.Heading
		}
	}
	for slot := range s.tracker.Tracks {
		t := &s.tracker.Tracks[slot]
		if to.Things[slot] = (Thing{}); t.Present() {
			to.Things[slot] = s.thingOf(t, &s.lifelike[slot])
		}
	}
}

// thingOf describes a track, and keeps the seconds at which that last moved or looked like a person. A box
// that someone has brushed past can be left with their track, so having walked does not count for ever.
func (s *Summarizer) thingOf(t *objects.Track, lifelike *float64) Thing {
	const lifeless = 1.0 // seconds
	mayBePerson := t.MayBePerson() && !s.hasFlatTop(t) || mayBeLegs(t)
	if mayBePerson || t.Moves() || !t.Visible || !t.HasWalked() {
		*lifelike = s.clock.now
	}
	return Thing{t.Owner, obstacleOf(t), t.Visible, t.HasWalked() && s.clock.now-*lifelike < lifeless, mayBePerson}
}

// mayBeLegs reports whether a thing rises out of view, and is as narrow as what a low camera shows of someone close by.
func mayBeLegs(t *objects.Track) bool {
	const widest = 0.6 // metres
	return t.Cut && t.Shape == objects.Object && t.Width() < widest
}

// hasFlatTop reports whether the latest reading shows a thing to be of one height all across. A head stands out.
func (s *Summarizer) hasFlatTop(t *objects.Track) bool {
	const level, narrowest = 0.08, 0.24 // metres; a child is narrower from the side
	if !t.Visible || t.Cut || t.Height > s.robot.Height-level || t.Width() < narrowest || s.latest.camera == nil {
		return false
	}
	var across, full, sector int
	filled, hits := false, s.latest.Observation().Hits
	for i := range hits {
		h := &hits[i]
		if s.tracker.Claims[h.Label].Owner != t.Owner {
			continue
		}
		if across == 0 || int(h.Sector) != sector {
			across, sector, filled = across+1, int(h.Sector), false
		}
		if !filled && float64(h.Top) > t.Height-level {
			full, filled = full+1, true
		}
	}
	return across >= 3 && 4*full > 3*across
}
