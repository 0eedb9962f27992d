package sim

import (
	"cmp"
	"math"

	"github.com/depthwatch/depthwatch/depth"
)

// HighestStep is what any robot drives over, in metres.
const HighestStep = 0.03

// Body is the size of a robot. One as long as it is wide is round.
type Body struct {
	Width, Height float64
	Length        float64 // zero for the width
	Front         float64 // how far the front edge is ahead of the base; zero for half the length
}

func (b Body) length() float64 { return cmp.Or(b.Length, b.Width) }
func (b Body) front() float64  { return cmp.Or(b.Front, b.length()/2) }

// FrontAt returns the pose of the middle of the front edge, from that of the base.
func (b Body) FrontAt(base depth.Pose) depth.Pose { return Ahead(base, b.front()) }

// BaseAt returns the pose of the base, from that of the middle of the front edge.
func (b Body) BaseAt(front depth.Pose) depth.Pose { return Ahead(front, -b.front()) }

// Ahead returns pose moved along its own x axis.
func Ahead(pose depth.Pose, distance float64) depth.Pose {
	step := facing(vector{}, pose.Theta, pose.Pitch, 0).forward.times(distance)
	pose.X, pose.Y, pose.Z = pose.X+step.x, pose.Y+step.y, pose.Z+step.z
	return pose
}

// Stand returns the pose of a base with the height and tilt that the ground under its wheels gives it.
func (r Room) Stand(base depth.Pose, body Body) depth.Pose {
	sin, cos := math.Sincos(base.Theta)
	under := func(x, y float64) float64 { return r.Ground(base.X+x*cos-y*sin, base.Y+x*sin+y*cos) }
	wheelbase, track := 0.7*body.length(), 0.7*body.Width
	front, back := under(wheelbase/2, 0), under(-wheelbase/2, 0)
	base.Z, base.Pitch = (front+back)/2, math.Atan((back-front)/wheelbase)
	base.Roll = math.Atan((under(0, track/2) - under(0, -track/2)) / track)
	return base
}
