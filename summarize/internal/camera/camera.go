// Package camera relates a frame's pixels to places around the robot.
//
// Places are in metres from the floor under the middle of the robot's front edge: x forward,
// y left, z up.
package camera

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/floor"
)

// Point is a place or a direction.
type Point struct{ X, Y, Z float64 }

// Plus returns p + scale × q.
func (p Point) Plus(q Point, scale float64) Point {
	return Point{p.X + scale*q.X, p.Y + scale*q.Y, p.Z + scale*q.Z}
}

// Dot returns the scalar product.
func (p Point) Dot(q Point) float64 { return p.X*q.X + p.Y*q.Y + p.Z*q.Z }

// Range returns the horizontal distance from the origin.
func (p Point) Range() float64 { return math.Sqrt(p.X*p.X + p.Y*p.Y) }

// To returns the horizontal distance to q.
func (p Point) To(q Point) float64 { return p.Plus(q, -1).Range() }

// Rig is how the camera sits on the robot.
type Rig struct {
	X, Y float64 // metres
	Yaw  float64 // degrees, positive to the left
	// Masked reports whether pixel (u, v) of an image of that size shows the robot itself.
	// It may be nil.
	Masked func(u, v, width, height int) bool
}

// leastReading is the depth in metres below which a value is a fault, as no camera sees so near.
const leastReading = 0.05

// Camera is one frame, placed above the floor.
type Camera struct {
	Lens
	Frame *depth.Frame
	// Least is the least raw value that is a reading.
	Least uint16
	// Origin is the lens's place, and Right, Down and Axis are the directions of the optical axes.
	Origin, Right, Down, Axis Point

	rig            Rig
	sinYaw, cosYaw float64
	calibration    depth.Intrinsics
	masked         []bool // by squares of maskSide pixels
	maskColumns    int
}

const maskSide = 8

// New returns a camera without a frame.
func New(rig Rig) Camera {
	sin, cos := math.Sincos(rig.Yaw * math.Pi / 180)
	return Camera{rig: rig, sinYaw: sin, cosYaw: cos}
}

// Set takes a valid frame and the floor under it, and reports whether the lens has changed.
func (c *Camera) Set(f *depth.Frame, plane floor.Plane) (newLens bool) {
	newLens = f.Intrinsics != c.calibration || f.Width != c.Width || f.Height != c.Height
	if newLens {
		c.calibration, c.Lens = f.Intrinsics, NewLens(f.Intrinsics, f.Width, f.Height)
		c.drawMask()
	}
	c.Frame, c.Least = f, uint16(max(2, leastReading/f.Unit))
	turn := func(forward, left, down float64) Point {
		return Point{forward*c.cosYaw - left*c.sinYaw, forward*c.sinYaw + left*c.cosYaw, -down}
	}
	c.Origin = Point{c.rig.X, c.rig.Y, plane.Height}
	c.Right = turn(plane.Forward.X, plane.Left.X, plane.Down.X)
	c.Down = turn(plane.Forward.Y, plane.Left.Y, plane.Down.Y)
	c.Axis = turn(plane.Forward.Z, plane.Left.Z, plane.Down.Z)
	return newLens
}

// drawMask marks the squares that show some of the robot.
func (c *Camera) drawMask() {
	if c.rig.Masked == nil {
		return
	}
	c.maskColumns = (c.Width + maskSide - 1) / maskSide
	c.masked = make([]bool, c.maskColumns*((c.Height+maskSide-1)/maskSide))
	for v := range c.Height {
		for u := range c.Width {
			if c.rig.Masked(u, v, c.Width, c.Height) {
				c.masked[v/maskSide*c.maskColumns+u/maskSide] = true
			}
		}
	}
}

// Masked reports whether pixel (u, v) is on or beside the robot's own body.
func (c *Camera) Masked(u, v int) bool {
	return c.masked != nil && c.masked[v/maskSide*c.maskColumns+u/maskSide]
}

// Along returns the direction of a ray, scaled to a depth of 1.
func (c *Camera) Along(x, y float64) Point { return c.Axis.Plus(c.Right, x).Plus(c.Down, y) }

// Direction returns the direction of pixel (u, v), scaled to a depth of 1.
func (c *Camera) Direction(u, v int) Point { return c.Along(c.Ray(float64(u), float64(v))) }

// Optical returns a direction on the camera's own axes: x right, y down and z along the view.
func (c *Camera) Optical(p Point) Point { return Point{p.Dot(c.Right), p.Dot(c.Down), p.Dot(c.Axis)} }

// Rim is the number of pixels along the image's edges that [Camera.Project] counts as out of view,
// so that any pixel that it returns has neighbours.
const Rim = 2

// Project returns the pixel that looks at p and the depth that p has, if p is in view.
func (c *Camera) Project(p Point) (u, v int, z float64, inView bool) {
	p = p.Plus(c.Origin, -1)
	z = p.Dot(c.Axis)
	if z < leastReading {
		return 0, 0, z, false
	}
	perZ := 1 / z
	x, y := p.Dot(c.Right)*perZ, p.Dot(c.Down)*perZ
	pixelU, pixelV := c.Pixel(x, y)
	u, v = int(pixelU+0.5), int(pixelV+0.5)
	inView = x*x+y*y < widest*widest && u >= Rim && v >= Rim && u < c.Width-Rim && v < c.Height-Rim
	return u, v, z, inView && !c.Masked(u, v)
}

// InView reports whether the camera looks towards p.
func (c *Camera) InView(p Point) bool {
	_, _, _, inView := c.Project(p)
	return inView
}

// Depth returns the reading of pixel (u, v) in metres, or zero where it has none.
func (c *Camera) Depth(u, v int) float64 {
	raw := c.Frame.Pix[v*c.Frame.Stride+u]
	if raw < c.Least || raw == math.MaxUint16 {
		return 0
	}
	return float64(raw) * c.Frame.Unit
}

// Surface returns a reading at or beside pixel (u, v) on which two pixels agree, or zero.
// Speckle and flicker are thus no reading, and a lone hole is one. (u, v) is at least [Rim] inside.
func (c *Camera) Surface(u, v int) float64 {
	a, b := c.Depth(u, v), c.Depth(u+2, v)
	if agree(a, b) {
		return a
	}
	left, upper, lower := c.Depth(u-2, v), c.Depth(u, v-2), c.Depth(u, v+2)
	switch {
	case agree(a, left), agree(a, upper), agree(a, lower):
		return a
	case agree(left, b):
		return b
	case agree(upper, lower):
		return upper
	}
	return 0
}

func agree(a, b float64) bool { return math.Abs(a-b) < (0.04+0.02*a)*a }

// Sight is what the camera says about a place.
type Sight uint8

// The sights.
const (
	OutOfView Sight = iota
	NoReturn
	Hidden   // behind something well nearer
	Occupied // a surface is there, or not far before it
	Empty    // the ray passes through it
)

// Look returns what the camera says about p.
func (c *Camera) Look(p Point) Sight {
	u, v, z, inView := c.Project(p)
	if !inView {
		return OutOfView
	}
	switch reading := c.Surface(u, v); {
	case reading == 0:
		return NoReturn
	case reading < 0.9*z-0.25:
		return Hidden
	case reading < 1.05*z+0.2:
		return Occupied
	}
	return Empty
}

// InMargin reports whether pixel (u, v) is where cameras return nothing of a surface at depth z
// even when all is well: the border, the corners, and the band that only a left imager sees.
func (c *Camera) InMargin(u, v int, z float64) bool {
	const (
		border   = 0.84 // of the way from the centre to an edge
		baseline = 0.1  // metres: the widest in common use
	)
	x, y := float64(2*u)/float64(c.Width)-1, float64(2*v)/float64(c.Height)-1
	return math.Abs(x) > border || math.Abs(y) > border || x*x+y*y > 1 ||
		float64(u)*z < c.Fx*baseline && x < -0.5
}

// IsBlindTo reports whether p is out of view or in a part of the margin that returns nothing. If
// wary, any of the margin counts: a sliver that shows there may be too little to be believed.
func (c *Camera) IsBlindTo(p Point, wary bool) bool {
	u, v, z, inView := c.Project(p)
	return !inView || c.InMargin(u, v, z) && (wary || c.Surface(u, v) == 0)
}
