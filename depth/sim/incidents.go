package sim

import (
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

// Moments of a tour with [Options.Incidents], counted from its start.
const (
	BeforeIncidents = 72 * time.Second  // on its second lap, the robot waits at the meteorite case
	AfterIncidents  = 100 * time.Second // it has been held up by a visitor, and is at the fossil hall, where a crate has been moved
)

// The robot is held up holdAt seconds into its second lap, for holdFor seconds.
const holdAt, holdFor = 10.0, 15.0

// incidents returns how many seconds of its laps the robot has driven some seconds into the tour, and what then
// stands in the museum besides.
func incidents(seconds, lap float64) (driven float64, things []Thing) {
	const gap, lead = 0.35, 3.5 // metres from the robot to the visitor's toes; seconds of their walk
	crate := Box(10.6, -1.3, 0.5, 0.5, 0.6)
	if seconds > lap {
		crate.X, crate.Y = 11.4, -0.1
	}
	held := seconds - lap - holdAt
	if held < -lead || held > holdFor+lead {
		return seconds - min(max(held, 0), holdFor), []Thing{crate}
	}
	inWay := Ahead(tourBody.FrontAt(keyAt(robotKeys(), holdAt).pose), gap+visitorWidth/2)
	aside := depth.Pose{X: inWay.X, Y: 4}
	walk := []key{{at: -lead, pose: aside}, {at: -0.5, pose: inWay}, {at: holdFor - 1, pose: inWay}, {at: holdFor + lead, pose: aside}}
	visitor := Column(0, 0, visitorWidth, visitorHeight)
	visitor.X, visitor.Y = inWay.X, keyAt(walk, held).pose.Y
	return seconds - min(max(held, 0), holdFor), []Thing{crate, visitor}
}
