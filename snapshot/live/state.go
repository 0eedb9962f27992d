// Package live is the robot's present state, which goes stale by itself. It does no I/O.
package live

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/inert"
	"github.com/depthwatch/depthwatch/summarize"
)

// Condition says whether the camera's word can be had and trusted, and if not, why.
type Condition string

// The conditions. Only in the first is anything known of the way ahead.
const (
	Fresh            Condition = "fresh"
	CameraStale      Condition = "camera stale"
	CameraFrozen     Condition = "camera frozen"
	NoFrameYet       Condition = "no frame yet"
	SidecarDown      Condition = "sidecar down"
	RedisUnreachable Condition = "redis unreachable"
	NoSuchEntity     Condition = "no such entity"
	EntityShared     Condition = "entity shared"
)

// SidecarUp reports whether a running sidecar was heard from.
func (c Condition) SidecarUp() bool {
	return c == Fresh || c == CameraStale || c == CameraFrozen || c == NoFrameYet
}

// State is the robot's state now, with ages as of the reading.
//
// Its Summary is the camera's only while the Condition is [Fresh]. Otherwise it says that the way
// is unknown and advises to stop, so that a reader who overlooks the condition is still not misled,
// and the camera's last word is in LastSeen.
type State struct {
	summarize.Summary
	Entity    string    `json:"entity"`
	Condition Condition `json:"condition"`
	Stale     bool      `json:"stale"`             // in every condition but Fresh
	Detail    string    `json:"detail,omitzero"`   // the cause and the mend, where they are known
	Entities  []string  `json:"entities,omitzero"` // with NoSuchEntity: those that Redis has

	Age        clock.Age          `json:"age"` // of the camera's last word, if there is one
	StaleAfter clock.Age          `json:"stale_after,omitzero"`
	LastSeen   *summarize.Summary `json:"last_seen,omitzero"`
	Origin     depth.Origin       `json:"origin,omitzero"`
	Health     depth.Health       `json:"source,omitzero"`
	// Sensors lists the main camera and the further sensors, if there are any. The state is fresh while one is.
	Sensors []Sensor `json:"sensors,omitzero"`
	Robot   Robot    `json:"robot,omitzero"`
	// Outlook goes with the camera's last word, and Totals with the events. Both are for comparing two states.
	Outlook *summarize.Outlook `json:"outlook,omitzero"`
	Totals  Totals             `json:"totals,omitzero"`
	Via     string             `json:"via,omitzero"` // socket, service or redis
}

// Robot is what has been reported of the robot. What never was is nil.
type Robot struct {
	Waypoint *Fact[Stop]       `json:"waypoint,omitzero"`
	Progress *Fact[float64]    `json:"progress,omitzero"` // of the tour, 0 to 1
	Status   *Fact[string]     `json:"status,omitzero"`
	Decision *Fact[string]     `json:"decision,omitzero"`
	Pose     *Fact[depth.Pose] `json:"pose,omitzero"` // on the map, or by odometry if that is all there is
	Odom     *Fact[depth.Pose] `json:"odom,omitzero"`
}

// Fact is a reported value.
type Fact[T any] struct {
	Value T `json:"value"`
	Provenance
}

// Provenance is who reported a fact, and how long ago it was true.
type Provenance struct {
	Age     clock.Age    `json:"age"`
	ByAgent bool         `json:"by_agent,omitzero"`
	Origin  depth.Origin `json:"origin,omitzero"`
	// Late is set for a word that was long on its way. Newer ones may be waiting behind it.
	Late bool `json:"late,omitzero"`
	// Confirms is set for the robot's own recent word, from a sidecar that is running.
	Confirms bool `json:"confirms"`
}

// Stop is a waypoint of the route.
type Stop struct {
	ID   string `json:"id"`
	Name string `json:"name,omitzero"`
	// Between says that the robot has left it, for the Next one if that is known.
	Between bool   `json:"between,omitzero"`
	Next    string `json:"next,omitzero"` // in words
}

// Label returns "3 (fossil hall)", or the one of the two that is known.
func (s Stop) Label() string {
	if s.ID == "" || s.Name == "" {
		return s.ID + s.Name
	} else if s.Name == s.ID {
		return s.ID
	}
	return s.ID + " (" + s.Name + ")"
}

// String returns the label, or "between stops 3 (fossil hall) and 4 (ocean room)".
func (s Stop) String() string {
	switch {
	case !s.Between:
		return s.Label()
	case s.Next == "":
		return "between stops, after " + s.Label()
	}
	return "between stops " + s.Label() + " and " + s.Next
}

func (f *Fact[T]) provenance() *Provenance {
	if f == nil {
		return nil
	}
	return &f.Provenance
}

// Seen returns the camera's last word, fresh or not, or nil if it has said nothing.
func (s *State) Seen() *summarize.Summary {
	if s.Condition == Fresh {
		return &s.Summary
	}
	return s.LastSeen
}

// provenances returns those of the facts that are known.
func (r Robot) provenances() []*Provenance {
	return slices.DeleteFunc([]*Provenance{
		r.Waypoint.provenance(), r.Progress.provenance(), r.Status.provenance(), r.Decision.provenance(), r.Pose.provenance(), r.Odom.provenance(),
	}, func(p *Provenance) bool { return p == nil })
}

// Pass adds to every age. The state is to be settled afterwards.
func (s *State) Pass(time clock.Age) {
	if s.Seen() != nil {
		s.Age += time
	}
	for i := range s.Sensors {
		if s.Sensors[i].Heard() {
			s.Sensors[i].Age += time
		}
	}
	for _, p := range s.Robot.provenances() {
		p.Age += time
	}
}

// Settle applies the rules of staleness. Every State that is given out has been through it.
func (s *State) Settle(confirmWithin time.Duration) {
	if s.Condition == Fresh && s.Age > s.StaleAfter {
		s.Degrade(CameraStale)
	}
	for i, sensor := range s.Sensors {
		if !s.Condition.SidecarUp() {
			s.Sensors[i].Condition = s.Condition
		} else if sensor.Condition == Fresh && sensor.Age > sensor.StaleAfter {
			s.Sensors[i].Condition = CameraStale
		}
	}
	for _, p := range s.Robot.provenances() {
		p.Confirms = !p.ByAgent && !p.Late && p.Age < clock.Age(confirmWithin) && s.Condition.SidecarUp()
	}
	if s.Stale = s.Condition != Fresh; s.Stale {
		s.Summary = summarize.Summary{
			Timestamp: s.Timestamp,
			Sentence:  summarize.Sentence("The way ahead is unknown: " + s.Trouble() + "."),
			Decision:  summarize.Stop,
			Ahead:     summarize.Ahead{Until: summarize.UntilUnknown},
			Obstacles: []summarize.Obstacle{},
			Gaps:      []summarize.Gap{},
			Floor:     summarize.Floor{Source: summarize.FloorNone},
		}
	}
}

// Degrade puts s in a condition other than Fresh. It is to be settled afterwards.
func (s *State) Degrade(condition Condition) {
	if s.Condition == Fresh {
		s.LastSeen = s.Clone()
	}
	s.Condition = condition
}

// Trouble says in a few words why the camera cannot be checked. It is empty while it can.
func (s *State) Trouble() string {
	switch s.Condition {
	case Fresh:
		return ""
	case CameraStale:
		return fmt.Sprintf("depth is stale (last frame %s ago)", s.Age)
	case CameraFrozen:
		return fmt.Sprintf("depth is stale (the camera is frozen, last new frame %s ago)", s.Age)
	case NoFrameYet:
		return "the sidecar has had no depth frame yet"
	case SidecarDown:
		return "the sidecar is down"
	case RedisUnreachable:
		return "Redis is unreachable"
	case EntityShared:
		return fmt.Sprintf("two sidecars write to Redis as %s", s.Entity)
	case NoSuchEntity:
		return fmt.Sprintf("there is no such entity as %s in Redis (%s)", s.Entity, present(s.Entities))
	}
	return "the camera was not read"
}

func present(entities []string) string {
	if len(entities) == 0 {
		return "no sidecar has written to it"
	}
	return "present: " + inert.Text(strings.Join(entities, ", "), 300)
}

// StandIn names an origin that is not the real robot, and is empty for one that is.
func StandIn(origin depth.Origin) string {
	switch origin {
	case depth.Recording:
		return "from a recording"
	case depth.Simulator:
		return "from the simulator"
	}
	return ""
}

// StandIn is "from a recording" or "from the simulator" if that is where the frames come from, and
// empty for a real camera. Whoever shows the summary shows this with it.
func (s *State) StandIn() string { return StandIn(s.Origin) }

// Absent is the state of a robot that could not be asked. It is to be settled afterwards.
func Absent(entity string, condition Condition, cause error, now time.Time) State {
	state := State{Entity: entity, Condition: condition, Detail: cause.Error()}
	state.Timestamp = now
	return state
}
