package plan

import "github.com/depthwatch/depthwatch/summarize/internal/grid"

// Metres.
const (
	spare     = 0.03           // that a gap leaves on each side of the robot
	comfort   = 0.25           // by which things are passed where there is room
	verge     = 0.15           // to each side of the robot's way, within which the floor had better be checked
	leeway    = 0.1            // that a heading must leave beyond the stop distance
	passing   = 0.8            // that a gap leads beyond what it passes, and beyond the stop distance
	byAnEdge  = 1.8            // within which unchecked floor on the side of a drop or a void may be a part of it
	closeBy   = 1.2            // within which the room beside a heading counts
	lookahead = 2.5            // at which the robot aims along its path, and from which a way that leaves the view is a gap
	horizon   = 3 * grid.Reach // of radius, from which a goal's edge is as good as straight
)

// A heading's costs, in sectors off the wanted one.
const (
	cramped   = 16.0  // with no room to spare
	short     = 25.0  // if it ends at once
	unchecked = 200.0 // if none of its floor has been checked
	// These are for each sector off the last heading. A robot that turns on the spot would else swing to and fro for good.
	changing, changingOnTheSpot = 0.3, 1.5
)

// The cost of a path's step is its length times one plus these.
const (
	unseenCost  = 0.25 // over floor that was never seen
	crampedCost = 3.0  // where the robot only just fits, falling to nothing at a comfortable distance
	refusedCost = 5.0  // for each time that a path could not be followed there
	// greed overstates what is left to go, which makes the search quick and the path a little longer.
	greed = 1.3
	// slight is the saving, in steps, that is not worth queueing a cell again.
	slight = 0.5
)

const (
	replanEvery = 1.0  // seconds
	searchRate  = 3000 // cells a second, by which a hard search is repeated less often
	patience    = 4.0  // seconds after which a robot that does not turn to the heading is going its own way
	refusalLife = 30.0 // seconds without a refusal, after which all are forgotten
	refusing    = 0.5  // the cosine beyond which a heading does not follow the path
	heeding     = 0.9  // the cosine within which a robot heeds a heading
)
