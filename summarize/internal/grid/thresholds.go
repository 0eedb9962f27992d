package grid

// Seconds.
const (
	tick          = 0.1  // in which the floor's times are kept
	floorLife     = 1800 // after which seen floor is forgotten; less than half of what a cell can count
	paintPeriod   = 0.25 // in which all the floor in view is renewed
	revisitPeriod = 0.09 // in which every mark is compared with a reading
	// FaintTimeout is for how long a faint thing must be missing.
	FaintTimeout = 0.6
)

// Metres.
const (
	edgeBerth, dropBerth = 0.14, 0.24   // see [Mark.Berth]
	sunkDepth            = 2 * CellSize // inside the robot's outline, where a mark cannot be real
	// MaxAstray is the most that [Mark.Astray] gives.
	MaxAstray = CellSize + edgeBerth
)

// turnError is the share by which the robot's turns may be misjudged.
const turnError = 0.05
