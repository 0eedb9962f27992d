package objects

// Shapes, in metres.
const (
	touching  = 0.1 // the gap across which hits are one thing, besides their scatter
	lowHeight = 0.3
	headroom  = 0.2 // of open space under an overhang

	wallLength    = 1.2
	wallHeight    = 0.8  // unless the view ends lower
	wallFace      = 0.25 // of height that a hit must span to be on a wall
	wallThickness = 0.07 // that hits may lie off its line, besides their scatter
	jambLength    = 0.25 // of wall beside a doorway

	wallSectors = 6
	strayBlocks = 20 // of a hit that may lie half as far again off it

	tableHeight, widestTable = 0.8, 1.5

	narrowestDoor, widestDoor = 0.3, 2.5

	shortestPerson, tallestPerson  = 0.8, 2.15
	widestPerson                   = 0.85
	adultHeight                    = 1.6       // that someone is taken to have who rises out of view
	slimmestPerson, stoutestPerson = 0.1, 0.48 // as shares of the height
	personWidth                    = 0.55      // that each of several takes up, side by side
	limbWidth                      = 0.32      // up to which a thing may be a leg, an arm or a foot
	stride                         = 0.45      // between the limbs of one walker
	armReach                       = 0.1       // by which an arm stands out beyond a leg
)

// Tracks. Times are in seconds.
const (
	gateBase, gateShare = 0.25, 0.05 // metres, and more for each metre away, within which a thing is found again
	closeBy             = 1.5        // metres within which a newcomer may be walking before that shows
	briskWalk           = 1.6        // metres a second

	sampleEvery = 0.14 // of a track's past places
	leastSpeed  = 0.2  // metres a second, from which a thing moves
	topSpeed    = 2.6  // beyond which it is another thing
	leastTravel = 0.08 // metres, besides its scatter

	restTime   = 1.0  // for which a foot may stay on the floor
	hiddenLife = 5.0  // for which a hidden thing is kept without a mark
	missedLife = 0.25 // for which one that is not seen may only have been missed
	lostLife   = 0.5  // for which one that moved is kept beside the way

	// A thing may be noise until it has been seen so many times, unless it has so many blocks.
	settledSightings, sureBlocks = 3, 150
	convincing                   = 5 // sightings in a row that change a settled shape
)
