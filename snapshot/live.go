package snapshot

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize"
)

// Depth is stale after three frame intervals, within these limits.
const (
	minStaleAfter = time.Second
	maxStaleAfter = 3 * time.Second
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
)

// SidecarUp reports whether a running sidecar was heard from.
func (c Condition) SidecarUp() bool {
	return c == Fresh || c == CameraStale || c == CameraFrozen || c == NoFrameYet
}

// Live is the robot's state now, with ages as of the reading.
//
// Its Summary is the camera's only while the Condition is [Fresh]. Otherwise it says that the way
// is unknown and advises to stop, so that a reader who overlooks the condition is still not misled,
// and the camera's last word is in LastSeen.
type Live struct {
	summarize.Summary
	Entity    string    `json:"entity"`
	Condition Condition `json:"condition"`
	Stale     bool      `json:"stale"`             // in every condition but Fresh
	Detail    string    `json:"detail,omitzero"`   // the cause and the mend, where they are known
	Entities  []string  `json:"entities,omitzero"` // with NoSuchEntity: those that Redis has

	Age        Age                `json:"age"` // of the camera's last word, if there is one
	StaleAfter Age                `json:"stale_after,omitzero"`
	LastSeen   *summarize.Summary `json:"last_seen,omitzero"`
	Origin     depth.Origin       `json:"origin,omitzero"`
	Health     depth.Health       `json:"source,omitzero"`
	Robot      Robot              `json:"robot,omitzero"`
	Via        string             `json:"via,omitzero"` // socket, service or redis
}

// Robot is what has been reported of the robot. What never was is nil.
type Robot struct {
	Waypoint *Fact[Stop]       `json:"waypoint,omitzero"`
	Progress *Fact[float64]    `json:"progress,omitzero"` // of the tour, 0 to 1
	Status   *Fact[string]     `json:"status,omitzero"`
	Decision *Fact[string]     `json:"decision,omitzero"`
	Pose     *Fact[depth.Pose] `json:"pose,omitzero"`
}

// Fact is a reported value.
type Fact[T any] struct {
	Value T `json:"value"`
	Provenance
}

// Provenance is who reported a fact, and how long ago the sidecar received it.
type Provenance struct {
	Age     Age          `json:"age"`
	ByAgent bool         `json:"by_agent,omitzero"`
	Origin  depth.Origin `json:"origin,omitzero"`
	// Confirms is set for the robot's own recent word, from a sidecar that is running.
	Confirms bool `json:"confirms"`
}

// Stop is a waypoint of the route.
type Stop struct {
	ID   string `json:"id"`
	Name string `json:"name,omitzero"`
}

// String returns "3 (fossil hall)", or the one of the two that is known.
func (s Stop) String() string {
	if s.ID == "" || s.Name == "" {
		return s.ID + s.Name
	} else if s.Name == s.ID {
		return s.ID
	}
	return s.ID + " (" + s.Name + ")"
}

func (f *Fact[T]) provenance() *Provenance {
	if f == nil {
		return nil
	}
	return &f.Provenance
}

// Seen returns the camera's last word, fresh or not, or nil if it has said nothing.
func (l *Live) Seen() *summarize.Summary {
	if l.Condition == Fresh {
		return &l.Summary
	}
	return l.LastSeen
}

// provenances returns those of the facts that are known.
func (r Robot) provenances() []*Provenance {
	return slices.DeleteFunc([]*Provenance{
		r.Waypoint.provenance(), r.Progress.provenance(), r.Status.provenance(), r.Decision.provenance(), r.Pose.provenance(),
	}, func(p *Provenance) bool { return p == nil })
}

// pass adds to every age. The state is to be settled afterwards.
func (l *Live) pass(time Age) {
	if l.Seen() != nil {
		l.Age += time
	}
	for _, p := range l.Robot.provenances() {
		p.Age += time
	}
}

// settle applies the rules of staleness. Every Live that leaves the package has been through it.
func (l *Live) settle(confirmWithin time.Duration) {
	if l.Condition == Fresh && l.Age > l.StaleAfter {
		l.degrade(CameraStale)
	}
	for _, p := range l.Robot.provenances() {
		p.Confirms = !p.ByAgent && p.Age < Age(confirmWithin) && l.Condition.SidecarUp()
	}
	if l.Stale = l.Condition != Fresh; l.Stale {
		l.Summary = summarize.Summary{
			Timestamp: l.Timestamp,
			Sentence:  summarize.Sentence("The way ahead is unknown: " + l.Trouble() + "."),
			Decision:  summarize.Stop,
			Ahead:     summarize.Ahead{Until: summarize.UntilUnknown},
			Obstacles: []summarize.Obstacle{},
			Gaps:      []summarize.Gap{},
			Floor:     summarize.Floor{Source: summarize.FloorNone},
		}
	}
}

// degrade puts l in a condition other than Fresh. It is to be settled afterwards.
func (l *Live) degrade(condition Condition) {
	if l.Condition == Fresh {
		l.LastSeen = l.Clone()
	}
	l.Condition = condition
}

// Trouble says in a few words why the camera cannot be checked. It is empty while it can.
func (l *Live) Trouble() string {
	switch l.Condition {
	case Fresh:
		return ""
	case CameraStale:
		return fmt.Sprintf("depth is stale (last frame %s ago)", l.Age)
	case CameraFrozen:
		return fmt.Sprintf("depth is stale (the camera is frozen, last new frame %s ago)", l.Age)
	case NoFrameYet:
		return "the sidecar has had no depth frame yet"
	case SidecarDown:
		return "the sidecar is down"
	case RedisUnreachable:
		return "Redis is unreachable"
	case NoSuchEntity:
		return fmt.Sprintf("there is no such entity as %s in Redis (%s)", l.Entity, present(l.Entities))
	}
	return "the camera was not read"
}

func present(entities []string) string {
	if len(entities) == 0 {
		return "no sidecar has written to it"
	}
	return "present: " + Inert(strings.Join(entities, ", "), 300)
}

// standIn names an origin that is not the real robot, and is empty for one that is.
func standIn(origin depth.Origin) string {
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
func (l *Live) StandIn() string { return standIn(l.Origin) }
