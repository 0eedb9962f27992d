package floor

import (
	"math"
	"testing"
)

func TestPoseRoundTrip(t *testing.T) {
	for _, pose := range [][3]float64{{1, 0, 0}, {0.63, 20, 10}, {0.1, -15, -25}, {1, 10, 90}, {1, 0, -170}, {0.3, -90, 40}, {2, 90, -90}} {
		plane := FromPose(pose[0], pose[1], pose[2])
		for _, p := range []Plane{plane, plane.withSlope(plane.slope())} {
			height, pitch, roll := p.Pose()
			if got := (Vector{height, pitch, roll}); got.minus(Vector{pose[0], pose[1], pose[2]}).length() > 1e-9 {
				t.Errorf("%v came back as %v", pose, got)
			}
			if p.Left.cross(p.Forward).minus(p.Down).length() > 1e-9 {
				t.Errorf("%v: %+v is no rotation", pose, p)
			}
		}
	}
}

func TestSigns(t *testing.T) {
	forward, left, up := FromPose(1, 30, 0).Level(Vector{Z: 2})
	if math.Abs(forward-math.Sqrt(3))+math.Abs(left)+math.Abs(up) > 1e-9 {
		t.Errorf("pitched down, the optical axis reaches %g, %g, %g; want the floor at √3 m", forward, left, up)
	}
	if _, left, up := FromPose(1, 0, 30).Level(Vector{X: 1}); left >= 0 || up >= 1 {
		t.Errorf("rolled, the camera's right side is %g left and %g up; want it to the right and down", left, up)
	}
}
