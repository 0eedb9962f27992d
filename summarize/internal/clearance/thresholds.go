package clearance

import "github.com/depthwatch/depthwatch/summarize/internal/sense"

const (
	// StaleAge is the seconds out of sight after which floor no longer counts as free, and nothing is said of what a thing was.
	StaleAge = 10.0
	// footGap is the metres of unseen floor that count as free at the foot of a thing or of the robot.
	footGap = 0.2
	// nearby is the metres within which remembered marks bear on the headings.
	nearby = 3.5
	// markRadius is the most, in metres, that a remembered mark reaches beyond its place. Its width
	// was measured across a view that may now be another.
	markRadius = sense.LeastScatter
)
