package summarize

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// Metres.
const (
	voteEvery = 0.1
	// longestBend is further than a robot comes between seeing only a ramp, and standing on it.
	longestBend = 1.5
)

// usualMount is the mount that the floor has shown for most of the way, by a majority vote. At the foot or the
// crest of a ramp, the floor that the camera sees is not the one that the robot stands on.
type usualMount struct {
	Mount           // zero before the first vote
	lead  float64   // the metres by which it outvotes all others
	at    geom.Vec2 // where the robot last voted
}

// vote counts the way since the last vote for a floor. A robot that stands has no say, however its pose trembles.
func (u *usualMount) vote(seen floor.Plane, at geom.Vec2) {
	metres := min(u.at.To(at), 2*voteEvery)
	if metres < voteEvery && u.Height > 0 {
		return
	}
	var mount Mount
	mount.Height, mount.Pitch, mount.Roll = seen.Pose()
	if u.at = at; u.isWithin(1, mount) {
		u.lead = min(u.lead+metres, 2*longestBend)
		share := metres / (u.lead + metres)
		u.Mount = Mount{u.Height + share*(mount.Height-u.Height), u.Pitch + share*(mount.Pitch-u.Pitch), u.Roll + share*(mount.Roll-u.Roll)}
	} else if u.lead -= metres; u.lead <= 0 {
		u.Mount, u.lead = mount, 0
	}
}

// outvotes reports whether u has held for longer than any ramp's foot could, and differs from a mount.
func (u *usualMount) outvotes(mount Mount) bool {
	return u.lead > longestBend && !u.isWithin(0.5, mount)
}

// isWithin reports whether two mounts differ by no more than a share of what one may be out.
func (u *usualMount) isWithin(share float64, mount Mount) bool {
	return math.Hypot(u.Pitch-mount.Pitch, u.Roll-mount.Roll)*geom.Degree < share*floor.MountTilt && math.Abs(u.Height-mount.Height) < share*floor.MinStep
}
