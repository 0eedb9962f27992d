package sense

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/camera"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// frustum is the space that a camera looks at. Above any place, each of its four sides gives a
// lowest or a highest height in view.
type frustum struct {
	left, right, top, bottom float64 // rays
	sides                    [4]side
	lower                    int // the number of sides, listed first, that give a lowest height
}

// side is a plane, by its height above a place.
type side struct {
	slope  geom.Vec2
	height float64
}

func (s *side) above(p geom.Vec2) float64 { return s.height + s.slope.Dot(p) }

func newFrustum(cam *camera.Camera) (f frustum) {
	const inset = camera.Rim + 1
	f.left, _ = cam.Ray(inset, cam.Cy)
	f.right, _ = cam.Ray(float64(cam.Width-1-inset), cam.Cy)
	_, f.top = cam.Ray(cam.Cx, inset)
	_, f.bottom = cam.Ray(cam.Cx, float64(cam.Height-1-inset))
	upper := len(f.sides)
	for _, inwards := range [...]geom.Vec3{
		cam.Right.Sub(cam.Axis.Scale(f.left)), cam.Axis.Scale(f.right).Sub(cam.Right),
		cam.Down.Sub(cam.Axis.Scale(f.top)), cam.Axis.Scale(f.bottom).Sub(cam.Down),
	} {
		// An upright side is as good as one that leans a very little.
		rise := math.Copysign(max(math.Abs(inwards.Z), geom.Tiny), inwards.Z)
		slope := inwards.Flat().Scale(-1 / rise)
		s := side{slope, cam.Origin.Z - slope.Dot(cam.Origin.Flat())}
		if rise > 0 {
			f.sides[f.lower] = s
			f.lower++
		} else {
			upper--
			f.sides[upper] = s
		}
	}
	return f
}

// Heights implements [Sensor].
func (c *Camera) Heights(p geom.Vec2) (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	f := &c.frustum
	for i := range f.sides[:f.lower] {
		if height := f.sides[i].above(p); height > low {
			low = height
		}
	}
	for i := f.lower; i < len(f.sides); i++ {
		if height := f.sides[i].above(p); height < high {
			high = height
		}
	}
	return low, high
}

// sectors returns the rightmost sector that the frustum reaches into, and how many it does.
func (f *frustum) sectors(cam *camera.Camera) (right, count int) {
	rightmost, leftmost := 0.0, 0.0
	for _, x := range [...]float64{f.left, f.right} {
		for _, y := range [...]float64{f.top, f.bottom} {
			corner := cam.Along(x, y).Flat()
			corner = geom.Vec2{X: corner.Dot(cam.Base.Heading), Y: cam.Base.Heading.Cross(corner)}
			if corner.X <= 0 {
				return 0, geom.Sectors
			}
			bearing := geom.Bearing(corner, corner.Len())
			rightmost, leftmost = min(rightmost, bearing), max(leftmost, bearing)
		}
	}
	middle := geom.Bearing(cam.Base.Heading, 1)
	return geom.Wrap(int(math.Ceil(middle+rightmost)) + geom.Ahead), int(math.Floor(middle+leftmost)-math.Ceil(middle+rightmost)) + 1
}
