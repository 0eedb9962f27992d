package objects

// Shapes, in metres.
const (
	touching  = 0.1 // the gap across which hits are one thing, besides their scatter
	lowHeight = 0.3
	headroom  = 0.2 // of open space under an overhang

	wallLength    = 1.2
	leastFace     = 0.25 // of a piece of wall, in height and in length
	wallThickness = 0.07 // that hits may lie off its line, besides their scatter

	wallSectors = 6
	strayBlocks = 20 // of a hit that may lie half as far again off it

	// A wall or a person is higher than a table, unless the view ends lower.
	tableHeight, widestTable = 0.8, 1.5

	narrowestDoor, widestDoor = 0.3, 2.5

	tallestPerson                  = 2.15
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
	passingRange        = 2.5        // metres within which the robot may soon pass someone who leaves the view
	briskWalk           = 1.6        // metres a second

	leastSpeed = 0.2 // metres a second, from which a thing moves
	topSpeed   = 2.6 // beyond which it is another thing

	// In restTime, for which a foot may stay on the floor, a walker takes two steps.
	restTime    = 1.0
	sampleEvery = restTime / sightings // of a track's past places
	lostLife    = restTime / 2         // for which a thing that moved is kept beside the way
	missedLife  = lostLife / 2         // for which one that is not seen may only have been missed
	hiddenLife  = 5.0                  // for which a hidden one is kept without a mark
	waitingLife = 2 * hiddenLife       // for which a bystander is

	// A thing may be noise until it has been seen so many times, unless it has so many blocks.
	settledSightings, sureBlocks = 3, 150
	convincing                   = 5 // sightings in a row that change a settled shape
)
