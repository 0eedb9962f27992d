package live

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/summarize"
)

// Totals add up over all of an entity's runs. The difference of two tells how much happened between
// them, without reading the events of a gap that may be days long.
type Totals struct {
	Events    uint64  `json:"events,omitzero"` // the number of the last
	Driven    float64 `json:"driven,omitzero"` // metres, by the reported poses
	Stops     int     `json:"stops,omitzero"`
	Drops     int     `json:"drops,omitzero"`
	Blockages int     `json:"blockages,omitzero"` // that have begun
	Blocked   float64 `json:"blocked,omitzero"`   // seconds, of those that have ended
	Outages   int     `json:"outages,omitzero"`   // of a sensor or the poses, that have begun
	Starts    int     `json:"starts,omitzero"`    // of the sidecar
	// Run tells this run of the sidecar from the others, also where the journal was lost.
	Run int64 `json:"run,omitzero"`
}

func (t *Totals) count(event *summarize.Event) {
	t.Events++
	switch event.Kind {
	case summarize.WaypointReached:
		t.Stops++
	case summarize.DropFound:
		t.Drops++
	case summarize.Blocked:
		t.Blockages++
	case summarize.Unblocked:
		t.Blocked += event.Duration
	case summarize.CameraStale, summarize.CameraFrozen, summarize.PoseLost:
		t.Outages++
	case summarize.SidecarStarted:
		t.Starts, t.Run = t.Starts+1, event.Time.UnixMilli()
	}
}

func (t Totals) rounded() Totals {
	t.Driven, t.Blocked = math.Round(100*t.Driven)/100, math.Round(10*t.Blocked)/10
	return t
}

// odometer measures the way by the robot's odometry while that comes, and else by its map poses.
type odometer struct {
	odom   bool // the source that it follows
	last   depth.Pose
	lastAt clock.Stamp
	// The way is measured in strides from a mark, or the jitter of a standing robot's pose would add up.
	mark    depth.Pose
	counted float64 // metres of the stride under way
}

// take returns the metres to add for a report, which are below zero when the robot comes back towards the mark.
func (o *odometer) take(report depth.Report, at clock.Stamp) (metres float64) {
	const (
		stride         = 0.5      // metres
		jolt, topSpeed = 0.3, 3.0 // metres, and metres a second: a longer step is a jump
		odomLife       = 2        // seconds
	)
	pose, seconds := report.Odom, at.Sub(o.lastAt).Abs().Seconds()
	if pose == nil && (!o.odom || seconds > odomLife) {
		pose = report.Pose
	}
	if pose == nil {
		return 0
	}
	apart := func(a, b *depth.Pose) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }
	if isOdom := report.Odom != nil; isOdom != o.odom || o.lastAt == (clock.Stamp{}) || apart(pose, &o.last) > jolt+topSpeed*seconds {
		o.odom, o.mark, o.counted = isOdom, *pose, 0
	}
	o.last, o.lastAt = *pose, at
	metres = apart(pose, &o.mark) - o.counted
	if o.counted += metres; o.counted > stride {
		o.mark, o.counted = *pose, 0
	}
	return metres
}
