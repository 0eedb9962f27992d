package scene

import (
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/camera"
	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// cells is the kernel's picture of a frame, with the tables that it needs for one lens.
type cells struct {
	near          []kernel.Cell // row by row, and then empty ones to fill the last batch
	rayX, rayY    []float32     // of their centres
	masked        []int32
	candidates    []keyed // those that may be in the robot's way, by forward distance
	columns, rows int
	height        int     // of a cell, in pixels
	halfX, halfY  float64 // half a cell's size, as a difference between rays

	edges []kernel.Rays // at the start of each band, and after the last
	scale float64       // of the edges' fixed point

	// The kernels' arguments are kept here, as on the stack they would escape.
	band    kernel.Band
	limits  kernel.Limits
	batch   kernel.Cells
	placing kernel.Placing
	spots   kernel.Spots
}

func newCells(cam *camera.Camera) cells {
	// Cells are about 2° tall. Taller ones would blur the heights of things.
	c := cells{band: kernel.Band{Shift: 1}}
	for c.band.Shift < 3 && float64(int(kernel.StepRows)<<c.band.Shift) < 0.024*cam.Fy {
		c.band.Shift++
	}
	c.height = kernel.StepRows << c.band.Shift
	c.columns, c.rows = (cam.Width+kernel.CellWidth-1)/kernel.CellWidth, (cam.Height+c.height-1)/c.height
	c.halfX, c.halfY = kernel.CellWidth/2/cam.Fx, float64(c.height)/2/cam.Fy
	padded := (c.columns*c.rows + kernel.Batch - 1) / kernel.Batch * kernel.Batch
	c.near, c.candidates = slices.Repeat([]kernel.Cell{kernel.Empty}, padded), make([]keyed, 0, padded)
	c.rayX, c.rayY = make([]float32, padded), make([]float32, padded)
	for i := range c.columns * c.rows {
		left, top, right, bottom := c.bounds(i, cam)
		x, y := cam.Ray(float64(left+right-1)/2, float64(top+bottom-1)/2)
		c.rayX[i], c.rayY[i] = float32(x), float32(y)
		for v := top; v < bottom; v++ {
			if cam.Masked(left, v) {
				c.masked = append(c.masked, int32(i))
				break
			}
		}
	}
	c.tabulateEdges(cam)
	return c
}

// bounds returns the pixels of cell i; right and bottom are just outside it.
func (c *cells) bounds(i int, cam *camera.Camera) (left, top, right, bottom int) {
	left, top = i%c.columns*kernel.CellWidth, i/c.columns*c.height
	return left, top, min(left+kernel.CellWidth, cam.Width), min(top+c.height, cam.Height)
}

func (c *cells) tabulateEdges(cam *camera.Camera) {
	lanes := cam.Width + cam.Width&1
	laneRay := func(edge, lane int) (x, y float64) {
		return cam.Ray(float64(lane&^1)+0.5, float64(edge*c.height+2*(lane&1))+0.5)
	}
	longest := 0.0
	for edge := range c.rows + 1 {
		for lane := range lanes {
			x, y := laneRay(edge, lane)
			longest = max(longest, x*x+y*y)
		}
	}
	const room = 0.2 // for the tolerance's slope
	c.scale = math.MaxInt16 / (math.Sqrt(1+longest) + room)
	c.edges = make([]kernel.Rays, c.rows+1)
	for edge := range c.edges {
		rays := kernel.Rays{X: make([]int16, lanes), Y: make([]int16, lanes)}
		for lane := range lanes {
			x, y := laneRay(edge, lane)
			rays.X[lane], rays.Y[lane] = fixed(x*c.scale), fixed(y*c.scale)
		}
		c.edges[edge] = rays
	}
}

// reduce runs the kernel over the camera's frame.
//
// The tolerance's slope is added to every ray's downward part, which raises the floor with depth.
// It raises the robot's top as well, so the cells hold a little more than the true obstacles.
func (c *cells) reduce(cam *camera.Camera, t tolerance, reduce kernel.Func) {
	f := cam.Frame
	perMetre := c.scale / (1 << 16) / f.Unit
	c.limits = kernel.Limits{
		DownX: fixed(-cam.Right.Z * (1 << 15)),
		DownY: fixed(-cam.Down.Z * (1 << 15)),
		DownZ: fixed((t.slope - cam.Axis.Z) * c.scale),
		Top:   fixed((cam.Origin.Z - t.top) * perMetre),
		Floor: fixed((cam.Origin.Z - t.base) * perMetre),
		Least: cam.Least,
	}
	c.band.Stride, c.band.Width = f.Stride, f.Width
	for row := range c.rows {
		top := row * c.height
		c.band.Pix, c.band.Rows = f.Pix[top*f.Stride:], min(c.height, f.Height-top)
		c.band.Upper, c.band.Lower = c.edges[row], c.edges[row+1]
		reduce(c.near[row*c.columns:], &c.band, &c.limits)
	}
	for _, i := range c.masked {
		c.near[i] = kernel.Empty
	}
}

// blur returns how far a pixel's direction may lie from that of its cell's centre, on each axis.
func (c *cells) blur(cam *camera.Camera) Point {
	spread := func(right, down float64) float64 { return math.Abs(right)*c.halfX + math.Abs(down)*c.halfY }
	return Point{X: spread(cam.Right.X, cam.Down.X), Y: spread(cam.Right.Y, cam.Down.Y), Z: spread(cam.Right.Z, cam.Down.Z)}
}

func fixed(x float64) int16 { return int16(math.Round(clamp(x, -math.MaxInt16, math.MaxInt16))) }
