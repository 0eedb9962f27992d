package live

import (
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/inert"
)

// A reading is stale after three of its sensor's intervals, within these limits. Long intervals may also
// be a slow link's doing, so one that was over lateAbove old when it came is stale after lateStaleAfter.
const (
	MinStaleAfter  = time.Second
	maxStaleAfter  = 3 * time.Second
	lateAbove      = 500 * time.Millisecond
	lateStaleAfter = 1250 * time.Millisecond
)

// MainSensor is the main camera's name in a list of sensors.
const MainSensor = "main"

// Sensor is the state of one camera or lidar.
type Sensor struct {
	Name       string       `json:"name"`
	Condition  Condition    `json:"condition"`
	Age        clock.Age    `json:"age"` // of its last word, if there is one
	StaleAfter clock.Age    `json:"stale_after,omitzero"`
	Health     depth.Health `json:"source"`
}

// Heard reports whether the sensor has an Age.
func (s Sensor) Heard() bool { return s.StaleAfter > 0 }

// Missing names the sensors that a fresh state has to do without, as in "main (camera stale)". It is
// empty if there are none, and in every other condition.
func (s *State) Missing() string {
	var missing []string
	for _, sensor := range s.Sensors {
		if s.Condition == Fresh && sensor.Condition != Fresh {
			missing = append(missing, sensor.Name+" ("+string(sensor.Condition)+")")
		}
	}
	return inert.Text(strings.Join(missing, ", "), maxEventText)
}

// Reading describes the frame or scan of which a summary was made.
type Reading struct {
	Sensor string        // empty for the main camera
	Age    time.Duration // since its capture
	Origin depth.Origin
	Frozen bool // it repeats earlier ones
}

// A sensor is what a tracker knows of one.
type sensor struct {
	name      string
	health    func() depth.Health // may be nil
	condition Condition           // as last judged
	outSince  clock.Stamp         // its last good reading, while it is stale or frozen

	last      Reading
	arrived   clock.Stamp      // when that came
	seen      clock.Stamp      // the capture of the last that was not frozen
	intervals [5]time.Duration // between the last arrivals, newest first
}

func (s *sensor) heard() bool { return s.arrived != clock.Stamp{} }

func (s *sensor) take(reading Reading, now clock.Stamp) {
	if s.heard() {
		copy(s.intervals[1:], s.intervals[:])
		s.intervals[0] = now.Sub(s.arrived)
	}
	if !reading.Frozen || !s.heard() {
		s.seen = now.Add(-reading.Age)
	}
	s.last, s.arrived = reading, now
}

// staleAfter takes the median of the last few intervals, so that one gap does not make a fast source
// pass for a slow one.
func (s *sensor) staleAfter() time.Duration {
	sorted := s.intervals
	slices.Sort(sorted[:])
	known := sorted[:]
	for len(known) > 1 && known[0] == 0 {
		known = known[1:]
	}
	if s.last.Age > lateAbove {
		return lateStaleAfter
	}
	return min(max(3*known[(len(known)-1)/2], MinStaleAfter), maxStaleAfter)
}

func (s *sensor) judge(now clock.Stamp) Condition {
	age := now.Sub(s.arrived) + s.last.Age
	switch stale := age > MinStaleAfter && age > s.staleAfter(); {
	case !s.heard():
		return NoFrameYet
	case stale && s.health != nil && s.health().Frozen, !stale && s.last.Frozen:
		return CameraFrozen
	case stale:
		return CameraStale
	}
	return Fresh
}

func (s *sensor) state(now clock.Stamp) Sensor {
	state := Sensor{Name: s.name, Condition: s.condition}
	if s.name == "" {
		state.Name = MainSensor
	}
	if s.heard() {
		state.Age, state.StaleAfter = clock.AgeAt(now, s.seen), clock.Age(s.staleAfter())
	}
	if s.health != nil {
		state.Health = s.health()
	}
	return state
}
