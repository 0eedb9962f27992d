package depth

// Placement is where a sensor sits on the robot, as its source states it, for example through tf.
// It is measured from the point that poses describe. The zero value states nothing.
type Placement struct {
	Known bool
	// X, Y and Z are metres forward, left and up.
	X, Y, Z float64
	// Yaw, Pitch and Roll are degrees, applied in that order to a sensor that looks level along x:
	// positive to the left, down, and with the right side down.
	Yaw, Pitch, Roll float64
	// FromFloor says that Z is the height above the floor. Otherwise the base may itself be above it.
	FromFloor bool
	// Corrections counts the times that the source has replaced a part of the mount that it had called fixed.
	// Unlike a joint's motion, that makes the sensor's earlier readings misplaced.
	Corrections int
}
