package objects

import (
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

const maxBystanders = 8

// BystanderRadius is the metres that a [Bystander] may reach from their place.
const BystanderRadius = widestPerson / 2

// Bystander is where someone may be waiting who was last seen at the side of a sensor's view. All that
// the grid has of them is the last heel that showed, or nothing if that may have been noise.
type Bystander struct {
	At     geom.Vec2 // in the world
	Sensor int
	owner  grid.Owner
	seen   float64
}

// IsWatched reports whether a sensor, read with the robot's front edge at a pose, sees as far as their place.
func (b *Bystander) IsWatched(sensor sense.Sensor, edge geom.Pose) bool {
	return lookLow(sensor, edge.Local(b.At)) >= sense.Occupied
}

// noteBystanders presumes the rest of a person beside whatever is at the side of the view and not known
// to stand. They are forgotten once they are seen again, or their place is seen to be empty.
func (t *Tracker) noteBystanders(sensor sense.Sensor) {
	t.Bystanders = slices.DeleteFunc(t.Bystanders, func(b Bystander) bool {
		track := t.Of(b.owner)
		return t.now-b.seen > waitingLife || track != nil && track.seen == t.now || lookLow(sensor, t.edge.Local(b.At)) == sense.Empty
	})
	origin := sensor.Observation().Origin
	for slot := range t.Used() {
		track := &t.Tracks[slot]
		// At the side of the view, too little shows of someone who sets off for that to count as motion.
		stands := track.hasStood() && !track.hasLeftOrigin()
		if track.seen != t.now || track.nearness > passingRange || track.fixture != grid.Loose || !track.Shape.Solid() || track.large || stands {
			continue
		}
		for side, end := range [...]geom.Vec2{track.Right, track.Left} {
			at := end.Add(end.Sub(origin).Unit().Left().Scale(float64(2*side-1) * personWidth / 2))
			if lookLow(sensor, at) != sense.OutOfView {
				continue
			}
			if len(t.Bystanders) == maxBystanders {
				t.Bystanders = slices.Delete(t.Bystanders, 0, 1)
			}
			t.Bystanders = append(t.Bystanders, Bystander{t.edge.Apply(at), track.sensor, track.Owner, t.now})
		}
	}
}
