package sense

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/camera"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// tiles is the kernel's picture of a frame, with the tables that it needs for one lens.
// It has an empty tile all round, so that each real one has eight neighbours.
type tiles struct {
	all           []kernel.Tile
	centres       []ray
	masked        []int32
	patches       []patch // has room for one for each tile
	columns, rows int     // without the empty ones
	height        int     // of a tile, in pixels
	shift         uint

	edges []kernel.Rays // at the start of each band, and after the last
	scale float64       // of the edges' fixed point

	// The kernel's arguments are kept here, as on the stack they would escape.
	band   kernel.Band
	limits kernel.Limits
}

// ray is a direction at a depth of 1, x right and y down.
type ray struct{ x, y float32 }

func newTiles(cam *camera.Camera) tiles {
	t := tiles{band: kernel.Band{Shift: 1}}
	for t.band.Shift < kernel.MaxShift && float64(int(kernel.StepRows)<<t.band.Shift) < tileAngle*cam.Fy {
		t.band.Shift++
	}
	t.height, t.shift = kernel.StepRows<<t.band.Shift, t.band.Shift+2
	t.columns, t.rows = (cam.Width+kernel.TileWidth-1)/kernel.TileWidth, (cam.Height+t.height-1)/t.height
	t.all = make([]kernel.Tile, t.stride()*(t.rows+2))
	t.patches = make([]patch, 0, len(t.all))
	t.centres = make([]ray, len(t.all))
	for top := 0; top < cam.Height; top += t.height {
		for left := 0; left < cam.Width; left += kernel.TileWidth {
			i := t.index(left, top)
			x, y := cam.Ray(float64(left)+(kernel.TileWidth-1)/2.0, float64(top)+float64(t.height-1)/2)
			t.centres[i] = ray{float32(x), float32(y)}
			for v := top; v < min(top+t.height, cam.Height); v++ {
				if cam.Masked(left, v) {
					t.masked = append(t.masked, int32(i))
					break
				}
			}
		}
	}
	t.tabulateEdges(cam)
	return t
}

func (t *tiles) stride() int { return t.columns + 2 }

// index returns that of the tile that holds pixel (u, v).
func (t *tiles) index(u, v int) int {
	return (v>>(t.shift&7)+1)*t.stride() + int(uint(u)/kernel.TileWidth) + 1
}

func (t *tiles) tabulateEdges(cam *camera.Camera) {
	lanes := cam.Width + cam.Width&1
	laneRay := func(edge, lane int) (x, y float64) {
		return cam.Ray(float64(lane&^1)+0.5, float64(edge*t.height+2*(lane&1))+0.5)
	}
	longest := 0.0
	for edge := range t.rows + 1 {
		for lane := range lanes {
			x, y := laneRay(edge, lane)
			longest = max(longest, x*x+y*y)
		}
	}
	const room = 0.2 // for the band's slope
	t.scale = math.MaxInt16 / (math.Sqrt(1+longest) + room)
	t.edges = make([]kernel.Rays, t.rows+1)
	for edge := range t.edges {
		rays := kernel.Rays{X: make([]int16, lanes), Y: make([]int16, lanes)}
		for lane := range lanes {
			x, y := laneRay(edge, lane)
			rays.X[lane], rays.Y[lane] = fixed(x*t.scale), fixed(y*t.scale)
		}
		t.edges[edge] = rays
	}
}

// reduce runs the kernel over the camera's frame, as far as a depth in metres.
//
// The band's slope is added to every ray's downward part, which raises the floor with depth.
// It raises the robot's top as well, so the tiles hold a little more than the true obstacles.
func (t *tiles) reduce(cam *camera.Camera, b *band, reach float64, reduce kernel.Func) {
	f := cam.Frame
	perMetre := t.scale / (1 << 16) / f.Unit
	t.limits = kernel.Limits{
		DownX: fixed(-cam.Right.Z * (1 << 15)),
		DownY: fixed(-cam.Down.Z * (1 << 15)),
		DownZ: fixed((b.slope - cam.Axis.Z) * t.scale),
		Top:   fixed((cam.Origin.Z - b.top) * perMetre),
		Floor: fixed((cam.Origin.Z - b.base) * perMetre),
		Least: cam.Least,
		Far:   uint16(min(reach/f.Unit, float64(kernel.MaxFar(cam.Least)))),
	}
	t.band.Stride, t.band.Width = f.Stride, f.Width
	for row := range t.rows {
		top := row * t.height
		t.band.Pix, t.band.Rows = f.Pix[top*f.Stride:], min(t.height, f.Height-top)
		t.band.Upper, t.band.Lower = t.edges[row], t.edges[row+1]
		reduce(t.all[t.index(0, top):], &t.band, &t.limits)
	}
	for _, i := range t.masked {
		t.all[i] = kernel.Tile{}
	}
}

func fixed(x float64) int16 { return int16(math.Round(geom.Clamp(x, -math.MaxInt16, math.MaxInt16))) }
