package places

// Interval is the seconds between two copies of the grid that a [Map] should take.
const Interval = 0.28

// Bounds.
const (
	// MaxTiles is the most tiles of all sheets together: 31,400 m². Those that were seen longest ago go first.
	MaxTiles   = 3072
	maxSheets  = 32
	maxChanges = 500
	trailSpots = 2000
	trailStep  = 0.25 // metres
)

// What counts as seen, in metres and seconds.
const (
	sightRange = 4.0  // beyond which a stereo camera places things too coarsely
	freshMark  = 0.15 // for which a mark speaks for the present
	freshFloor = 0.45 // and floor, which the grid renews in turns
	loftyFrom  = 0.3
	// The foot of a thing reaches footBase before it, and footRange more for each squared metre of its range.
	footBase, footRange = 0.05, 0.01
	// company is the distance within which a thing may be a part of the person beside it.
	company = 0.3
)

// What it takes for a cell to become another kind.
const (
	leastVotes = 3
	// A change is from a cell with this much support: the first on a later visit, the second on the same.
	someSupport, fullSupport = 2, 6
	ballotLife               = 2.0 // seconds without a vote
	// visitorTime is the seconds for which what may be a person must be in one place to be kept.
	visitorTime = 20.0
	// suspectVisits is on how many floor must be seen bare, where something hard to make out may stand.
	suspectVisits = 4
	// worseView is the metres further off from which a view does not correct a better one.
	worseView = 0.5
	// settleTime is the seconds for which a cell that has become another kind may be a part of a change.
	settleTime = 4.0
	// promiseTime stands in for that while more of the change may yet come into view.
	promiseTime = 60.0
)

// What counts as a change, in metres.
const (
	leastWidth, leastDepth, leastHeight = 0.17, 0.2, 0.25
	// A surface may be out by slackBase, and slackRange for each squared metre of the range.
	slackBase, slackRange = 0.16, 0.008
	// rimSlack is added for what has come: the floor of one visit reaches into the foot of a thing.
	rimSlack = 0.04
	// loftySlack stands in for those above the floor, where which part of a table top shows depends on the view.
	loftySlack   = 0.7
	highestLofty = 1.0
	freeShare    = 0.8  // of the cells within the slack, that must have been seen free
	oneThing     = 0.3  // between cells of one change
	samePlace    = 0.45 // between the sides of one thing that are seen at different times
)

// Poses, in metres and radians.
const (
	// A reported pose that moves by more against the odometry has leapt.
	leapDistance, leapAngle = 0.27, 0.09
	// Alignment may move the robot no further than this from where it says that it is.
	mostShift, mostTurn = 0.4, 0.12
	poseGain            = 0.35 // share of the way to the reported pose that is gone in one step
	// unlocated is the travel without a map pose after which the robot's place on the map is not known.
	unlocated = 5.0
	visitGap  = 10 // seconds out of sight that make the next sight another visit

	// Without map poses, the travel since a cell was seen adds to its slack, and ends its life.
	turnTravel, travelSlack, travelLife = 1.5, 0.02, 20.0
)
