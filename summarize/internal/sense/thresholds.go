package sense

import "github.com/depthwatch/depthwatch/summarize/internal/floor"

// The noise model. A stereo camera's error is constant in inverse depth, and is measured in every frame.
const (
	// LeastScatter is the metres that readings of a surface spread at any depth, besides [floor.Deviations] of the noise.
	LeastScatter = 0.02

	// A reading is floor within the robot's step of it, and these besides.
	floorBase     = 0.005 // metres
	fittedTilt    = 0.012 // radians that a fitted floor may be out; [floor.MountTilt] more if it is taken from the mount
	floorSigmas   = 1.3   // deviations of one pixel; a block's are smaller
	floorNoiseCap = 0.05  // metres for each metre of depth

	// Beyond trustedRange, in metres, a stereo floor may seem to sink by sag camera heights a metre.
	trustedRange = floor.TrustedDepth
	sag          = 0.12
	swell        = 0.01 // metres for each squared metre of range by which it may seem to rise
)

// What it takes to be believed. Speckle covers a few pixels at any depth, whereas a real thing
// covers more the nearer it is.
const (
	leastBlocks = 7
	leastArea   = 2e-4  // square metres
	faintArea   = 0.3   // the share of a tile up to which a thing is faint
	tileAngle   = 0.024 // radians that a tile is at least high
	groupAngle  = 0.043 // and that a group of tiles is at most wide
)

// Lanes along which the floor is followed, in metres.
const (
	laneSpacing = 0.06 // across the robot's width

	// A lane gives up to hollowHits hits for one drop, hollowSpacing apart. A robot that goes round the drop
	// will need them once it is out of view.
	hollowHits, hollowSpacing = 7, 0.2
	edgeWidth                 = 0.15 // that an edge beside the way must have; less is a reflection
	cornerLanes               = 8    // beside those that a drop ends, in which its corner is looked for

	// Stations are a base apart, plus a share of their distance.
	wayStation, wayStationShare = 0.04, 0.035
	fanStation, fanStationShare = 0.08, 0.1
	// The floor may be missing for a base plus a share of the distance.
	missingBase, missingShare = 0.25, 0.08

	bendRun    = 0.6  // over which a change of slope is measured
	hiddenRun  = 0.35 // of unseen floor that may be taken to slope
	dropReach  = 2.6  // to which a drop is believed
	sureReach  = 2.2  // and one that could be a slope
	checkReach = 1.6  // to which a low camera shows even a shallow pit
	flatLook   = 1.4  // times too deep that a reading lies beyond an edge, however little lower
	footLength = 0.1  // of floor that cameras lose before an obstacle
)

// Slopes.
const (
	slopeRun    = 1.0 // metres from its foot, over which a slope is measured
	slopeLanes  = 16  // on which it is sampled
	slopeSigmas = 4   // deviations of its grade by which it must be steep or gentle; the errors of samples go together
)

// Things that return nothing, in metres.
const (
	darkWidth, darkHeight = 0.05, 0.15 // the least that is no mere hole in the image
	holeAngle             = 0.055      // radians that such a hole may span
	longestMinRange       = 0.5        // among common cameras
	narrowestBaseline     = 0.045
	blinkContrast         = 0.08 // by which a blink makes the voids more ragged
	flickerDepth          = 0.9  // beyond which lone readings inside a void are flicker
)

// Remembered places, in metres.
const (
	misplacement = 0.04 // by which one may have drifted
	jut          = 0.3  // by which the top or the foot of a thing may stand out, in one hit
	// PreciseScatter is that up to which a hit is placed well enough to be kept apart from the rest of its thing.
	PreciseScatter = 0.15
	standstill     = 0.005 // that the robot may have come, for a view to be the same
)
