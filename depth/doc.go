// Package depth describes what comes in: depth frames, the robot's reports, and the sources of both.
//
// Each transport and file format has a sub-package that yields a [Source]. All of them hand over
// exact 16-bit values with intrinsics and a unit, or an error that says what is missing.
package depth
