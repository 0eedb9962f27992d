// Package camera relates a frame's pixels to places around the robot.
//
// Places are in metres from the floor under the middle of the robot's front edge: x forward,
// y left, z up.
package camera

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// Mask reports whether pixel (u, v) of an image of that size shows the robot itself. It may be nil.
type Mask func(u, v, width, height int) bool

// Camera is one frame, placed above the floor.
type Camera struct {
	Lens
	Frame *depth.Frame
	// Base is the place under the lens, and the way that it faces.
	Base geom.Pose
	// Least is the least raw value that is a reading.
	Least uint16
	// Origin is the lens's place, and Right, Down and Axis are the directions of the optical axes.
	Origin, Right, Down, Axis geom.Vec3

	// The products of these with an offset from Origin are its pinhole pixel, times its depth.
	toU, toV      geom.Vec3
	columns, rows uint // of pixels inside the Rim

	mask        Mask
	calibration depth.Intrinsics
	masked      []bool // by squares of maskSide pixels
	maskColumns int
}

const maskShift, maskSide = 3, 1 << 3

// New returns a camera without a frame.
func New(mask Mask) Camera { return Camera{mask: mask} }

// Set takes a valid frame, the camera's place on the robot and the floor under it, and
// reports whether the lens has changed.
func (c *Camera) Set(f *depth.Frame, base geom.Pose, plane floor.Plane) (newLens bool) {
	newLens = f.Intrinsics != c.calibration || f.Width != c.Width || f.Height != c.Height
	if newLens {
		c.calibration, c.Lens = f.Intrinsics, NewLens(f.Intrinsics, f.Width, f.Height)
		c.drawMask()
	}
	c.Frame, c.Base, c.Least = f, base, uint16(max(2, math.Round(depth.TooNear/f.Unit)))
	turn := func(forward, left, down float64) geom.Vec3 {
		return c.Base.Turn(geom.Vec2{X: forward, Y: left}).Up(-down)
	}
	c.Origin = c.Base.At.Up(plane.Height)
	c.Right = turn(plane.Forward.X, plane.Left.X, plane.Down.X)
	c.Down = turn(plane.Forward.Y, plane.Left.Y, plane.Down.Y)
	c.Axis = turn(plane.Forward.Z, plane.Left.Z, plane.Down.Z)
	c.toU, c.toV = c.Right.Scale(c.Fx).Add(c.Axis.Scale(c.Cx+0.5)), c.Down.Scale(c.Fy).Add(c.Axis.Scale(c.Cy+0.5))
	c.columns, c.rows = uint(max(f.Width-2*Rim, 0)), uint(max(f.Height-2*Rim, 0))
	return newLens
}

// drawMask marks the squares that show some of the robot.
func (c *Camera) drawMask() {
	if c.mask == nil {
		return
	}
	c.maskColumns = (c.Width + maskSide - 1) / maskSide
	c.masked = make([]bool, c.maskColumns*((c.Height+maskSide-1)/maskSide))
	for v := range c.Height {
		for u := range c.Width {
			if c.mask(u, v, c.Width, c.Height) {
				c.masked[v/maskSide*c.maskColumns+u/maskSide] = true
			}
		}
	}
}

// Masked reports whether pixel (u, v) is on or beside the robot's own body.
func (c *Camera) Masked(u, v int) bool {
	return c.masked != nil && c.masked[v>>maskShift*c.maskColumns+u>>maskShift]
}

// Along returns the direction of a ray, scaled to a depth of 1.
func (c *Camera) Along(x, y float64) geom.Vec3 {
	return c.Axis.Add(c.Right.Scale(x)).Add(c.Down.Scale(y))
}

// Direction returns the direction of pixel (u, v), scaled to a depth of 1.
func (c *Camera) Direction(u, v int) geom.Vec3 { return c.Along(c.Ray(float64(u), float64(v))) }

// Homogeneous returns an offset from the lens as its depth Z, with X / Z and Y / Z for the pixel that
// a pinhole shows it in. It is linear, so it keeps lines straight.
func (c *Camera) Homogeneous(p geom.Vec3) geom.Vec3 {
	return geom.Vec3{X: p.Dot(c.toU), Y: p.Dot(c.toV), Z: p.Dot(c.Axis)}
}

// Rim is the number of pixels along the image's edges that [Camera.Project] counts as out of view,
// so that any pixel that it returns has neighbours.
const Rim = 2

// Project returns the pixel that looks at p and the depth that p has, if p is in view.
func (c *Camera) Project(p geom.Vec3) (u, v int, z float64, inView bool) {
	p = p.Sub(c.Origin)
	z = p.Dot(c.Axis)
	if z < depth.TooNear {
		return 0, 0, z, false
	}
	if c.Distorts() {
		return c.projectDistorted(p, z)
	}
	perZ := 1 / z
	u, v = int(p.Dot(c.toU)*perZ), int(p.Dot(c.toV)*perZ)
	return u, v, z, c.Shows(u, v)
}

func (c *Camera) projectDistorted(offset geom.Vec3, z float64) (u, v int, _ float64, inView bool) {
	x, y := offset.Dot(c.Right)/z, offset.Dot(c.Down)/z
	pixelU, pixelV := c.Pixel(x, y)
	u, v = int(pixelU+0.5), int(pixelV+0.5)
	return u, v, z, x*x+y*y < widest*widest && c.Shows(u, v)
}

// Shows reports whether pixel (u, v) is inside the [Rim], and not of the robot.
func (c *Camera) Shows(u, v int) bool {
	return uint(u-Rim) < c.columns && uint(v-Rim) < c.rows && !c.Masked(u, v)
}

// InView reports whether the camera looks towards p.
func (c *Camera) InView(p geom.Vec3) bool {
	_, _, _, inView := c.Project(p)
	return inView
}

// Depth returns the reading of pixel (u, v) in metres, or zero where it has none.
func (c *Camera) Depth(u, v int) float64 {
	return c.metres(c.Frame.Pix[v*c.Frame.Stride+u])
}

func (c *Camera) metres(raw uint16) float64 {
	if raw-c.Least >= math.MaxUint16-c.Least {
		return 0
	}
	return float64(raw) * c.Frame.Unit
}

// Surface returns a reading at or beside pixel (u, v) on which two pixels agree, or zero.
// Speckle and flicker are thus no reading, and a lone hole is one. (u, v) is at least [Rim] inside.
func (c *Camera) Surface(u, v int) float64 {
	row := c.Frame.Pix[v*c.Frame.Stride+u:][:3]
	a, b := c.metres(row[0]), c.metres(row[2])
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

func agree(a, b float64) bool {
	tolerance := (0.04 + 0.02*a) * a
	return (a-b)*(a-b) < tolerance*tolerance
}

// WidestBaseline is the most metres between the imagers of a common stereo camera.
const WidestBaseline = 0.1

// InMargin reports whether pixel (u, v) is where cameras return nothing of a surface at depth z
// even when all is well: the border, the corners, and the band that only a left imager sees.
func (c *Camera) InMargin(u, v int, z float64) bool {
	const border = 0.84 // of the way from the centre to an edge
	x, y := float64(2*u)/float64(c.Width)-1, float64(2*v)/float64(c.Height)-1
	return math.Abs(x) > border || math.Abs(y) > border || x*x+y*y > 1 ||
		float64(u)*z < c.Fx*WidestBaseline && x < -0.5
}
