package floor

// What is known of a stereo camera and of its mount.
const (
	// Deviations is how many of the noise's the readings of a surface spread by.
	Deviations = 2.5
	// TrustedDepth is the metres beyond which floor reads too deep.
	TrustedDepth = 3.0
	farthest     = 12.0 // metres beyond which a reading says nothing about the floor
	// MountTilt is the radians by which a mount may be out, and mountHeight the metres.
	MountTilt, mountHeight = 2 * degree, 0.03
	maxRock                = 5           // degrees that a robot may tilt between two sights of one floor
	parallel               = 2 * maxRock // degrees between two levels; a thin strip shows its tilt poorly
)

// How far from its plane a real floor reads, besides the camera's noise.
const (
	unevenness = 0.015 // metres
	warp       = 0.005 // metres more for each metre of depth
	// fitWidth widens a band for a robust fit, in which samples near its edge count for little.
	fitWidth  = 1.5
	fitRounds = 6
)

// What tells one level surface from another, in metres.
const (
	// MinStep is the least. Less is the same floor.
	MinStep  = 0.06
	maxStair = 0.25
	maxStep  = 0.37 // two usual stairs; a table is higher
	// MaxTable is as high as a counter.
	MaxTable = 1.2
	// minExtent is longer than a lap or a seat.
	minExtent = 0.45
	// vastExtent is longer than the top of any usual piece of furniture.
	vastExtent = 2.6
	// laneHalfWidth is of the strip ahead of the camera, by which the robot's floor must reach it.
	laneHalfWidth = 0.3
)

// Frames.
const (
	searchInterval = 30  // at the most between searches, while no floor is in view
	keptFor        = 300 // for which the last floor speaks against a platform in its place
	settledAfter   = 5   // for which a floor must be followed, to be remembered once it is out of view
)
