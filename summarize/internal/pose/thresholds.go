package pose

// arm turns lengths into angles: a turn counts as the way of a point this many metres from the base.
const arm = 0.7

// Reported poses. Times are in seconds.
const (
	longestSpan  = 0.35 // between two poses that are interpolated
	longestAhead = 0.12 // by which poses are extrapolated
	sameMoment   = 0.02
	// A localiser that speaks only on motion may let the robot go at least so many metres.
	leastStride = 0.25

	// A step that is faster than this, or differs from the last by more than these, is a jump.
	topSpeed, topTurnRate     = 4.0, topSpeed / arm // metres and radians a second
	jolt, turnJolt            = 0.12, jolt / arm    // metres and radians
	topAcceleration, topSpurt = 4.0, 16.0           // metres and radians a second squared
	// A localiser's step that differs from the last by this share of a jolt is put to the view.
	suspectShare = 0.3
)

// Motion that is estimated from the view.
const (
	leastSpeed            = 0.7              // metres a second that a robot is taken to make when nothing says
	turnRate              = leastSpeed / arm // radians a second, likewise
	fixed                 = 0.1              // the deviation, in metres or radians, up to which the view fixes the motion
	driftRate             = 0.03             // metres a second by which a match drifts
	slip                  = 0.03             // the share of the way by which it may fall short
	coastTime, coastDoubt = 0.5, 0.15        // seconds for which late odometry keeps its speed, and the metres a second by which it may not

	// Deviations of the prior for one step, in metres and radians. A robot seldom slides sideways.
	priorForward, priorSideways, priorTurn = 0.01, 0.003, 0.2
	leverError                             = 0.1          // metres by which the sensor may be further from the turning point than is thought
	pointNoise                             = 0.022        // metres, besides the sensor's scatter
	shuffle                                = 0.08         // metres that someone may move before it shows
	postRadius                             = 0.03         // metres that the points of a post spread
	wallSlant, lineSlant                   = 0.001, 0.015 // squared radians by which the normal of a wall, and of a shorter line, may be out
	firstGate                              = 0.3          // metres within which points are paired at first
	goodShare                              = 0.7          // of the points, that a good match pairs

	// The key view is renewed after this many metres or radians.
	keyDistance, keyAngle = 0.8, 0.3
	keyPeriod             = 0.45 // or seconds, while poses are reported
	passingTime           = 1.5  // seconds for which someone may hide it
)
