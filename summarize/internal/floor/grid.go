package floor

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
)

// The grid has this many cells whatever the frame's size, so a search costs the same on all.
const (
	columns = 64
	rows    = 48
	cells   = columns * rows
)

// run is how many neighbouring pixels of a row make one sample. They mostly share a cache line.
const run = 4

// sample is a reading on a known ray.
type sample struct {
	x, y float64 // the ray, at a depth of 1
	w    float64 // inverse depth in 1/m; zero for no reading
}

// on returns the inverse depth at which the sample's ray meets a plane.
func (s *sample) on(slope Vector) float64 { return slope.X*s.x + slope.Y*s.y + slope.Z }

// cell is a sample of the grid, with the surface's lie around it.
type cell struct {
	sample
	dx, dy float64 // the gradient of w over the ray's x and y; NaN where it cannot be told
	trust  float64
}

// slope returns the plane that touches the surface at the cell.
func (c *cell) slope() Vector { return Vector{c.dx, c.dy, c.w - c.dx*c.x - c.dy*c.y} }

// layout is all that the grid's rays and offsets depend on.
type layout struct {
	width, height, stride int
	unit                  float64
	intrinsics            depth.Intrinsics
}

func layoutOf(f *depth.Frame) layout {
	return layout{f.Width, f.Height, f.Stride, f.Unit, f.Intrinsics}
}

// masked is the offset of a cell that is never read.
const masked = -1

// grid is a coarse view of a frame.
type grid struct {
	layout
	offsets [cells]int32 // of each cell's pixels in a frame
	cells   [cells]cell
	noise   float64 // the standard deviation of a sample's w
	// gradientNoise is that of a cell's dx and dy.
	gradientNoise float64
	sparse        bool // so many pixels are missing that a sample must make do with fewer
}

// arrange tabulates where the cells lie in frames of a layout.
func (g *grid) arrange(l layout, ignore func(u, v, width, height int) bool) {
	g.layout = l
	for i := range g.cells {
		u := (2*(i%columns) + 1) * (l.width - run) / (2 * columns)
		v := (2*(i/columns) + 1) * l.height / (2 * rows)
		g.cells[i].x, g.cells[i].y = l.intrinsics.Ray(float64(u)+(run-1)/2.0, float64(v))
		g.offsets[i] = int32(v*l.stride + u)
		// A lens model may have no sensible ray in the corners.
		const widest = 10
		sensible := math.Abs(g.cells[i].x)+math.Abs(g.cells[i].y) < widest
		if !sensible || l.width < columns/2 || ignore != nil && ignore(u+run/2, v, l.width, l.height) {
			g.cells[i].x, g.cells[i].y, g.offsets[i] = 0, 0, masked
		}
	}
}

// pixels returns the run at an offset.
func pixels(pix []uint16, offset int32) [run]uint16 {
	if offset == masked {
		return [run]uint16{}
	}
	return [run]uint16(pix[offset:])
}

// inverseDepth returns one over the median of a run, or zero where the run does not agree on one.
// It takes three readings, or two in a sparse frame.
func inverseDepth(p *[run]uint16, unit float64, sparse bool) float64 {
	// Subtracting one sorts both kinds of "no reading" last.
	a, b, c, d := uint32(p[0]-1), uint32(p[1]-1), uint32(p[2]-1), uint32(p[3]-1)
	low, high := max(min(a, b), min(c, d)), min(max(a, b), max(c, d))
	low, high = min(low, high), max(low, high)
	if sparse && high >= math.MaxUint16-1 {
		low, high = min(a, b, c, d), low
	}
	twice := float64(low+high+2) * unit
	if high >= math.MaxUint16-1 || high-low > low/8 || twice < 2*depth.TooNear || twice > 2*farthest {
		return 0
	}
	return 2 / twice
}

// read fills the grid from a frame of its layout.
func (g *grid) read(pix []uint16) {
	if g.sparse = g.fill(pix, false) < cells/3; g.sparse {
		g.fill(pix, true)
	}
	g.differentiate()
	g.measureNoise()
}

// fill takes each cell's sample, and returns how many have a reading.
func (g *grid) fill(pix []uint16, sparse bool) (readings int) {
	for row := 0; row < cells; row += columns {
		// Loads that wait on nothing overlap their cache misses.
		var runs [columns][run]uint16
		for i := range runs {
			runs[i] = pixels(pix, g.offsets[row+i])
		}
		for i := range runs {
			w := inverseDepth(&runs[i], g.unit, sparse)
			if g.cells[row+i].w = w; w != 0 {
				readings++
			}
		}
	}
	return readings
}

// differentiate takes each cell's gradient between its neighbours.
func (g *grid) differentiate() {
	for i := range g.cells {
		c := &g.cells[i]
		if c.w == 0 {
			c.dx, c.dy = math.NaN(), math.NaN()
			continue
		}
		left, right, above, below := g.around(i)
		c.trust = trust(c.w)
		c.dx = (g.cells[right].w - g.cells[left].w) / (g.cells[right].x - g.cells[left].x)
		c.dy = (g.cells[below].w - g.cells[above].w) / (g.cells[below].y - g.cells[above].y)
	}
}

// around returns the neighbours of cell i. It reaches across a hole, and gives i where there is none.
func (g *grid) around(i int) (left, right, above, below int) {
	row, column := i/columns, i%columns
	return g.neighbour(i, -1, column), g.neighbour(i, 1, columns-1-column),
		g.neighbour(i, -columns, row), g.neighbour(i, columns, rows-1-row)
}

// neighbour returns the first cell with a reading one or two steps from cell i, or else cell i.
// room is the number of steps to the grid's edge.
func (g *grid) neighbour(i, step, room int) int {
	if room > 0 && g.cells[i+step].w != 0 {
		return i + step
	}
	if room > 1 && g.cells[i+2*step].w != 0 {
		return i + 2*step
	}
	return i
}

// measureNoise takes the median second difference along rows, which is zero on any plane.
func (g *grid) measureNoise() {
	const (
		bin = 0.001 // 1/m
		// The median of |a - 2b + c| over the standard deviation of each.
		medianPerDeviation = 1.65
	)
	var histogram [64]int
	total := 0
	for i := 1; i < cells-1; i += 3 {
		if a, b, c := g.cells[i-1].w, g.cells[i].w, g.cells[i+1].w; a*b*c != 0 {
			histogram[min(int(math.Abs(a-2*b+c)/bin), len(histogram)-1)]++
			total++
		}
	}
	median := 0
	for below := histogram[0]; 2*below < total; below += histogram[median] {
		median++
	}
	g.noise = (float64(median) + 0.5) * bin / medianPerDeviation
	rowStep := float64(g.height) / g.intrinsics.Fy / rows
	g.gradientNoise = g.noise / (math.Sqrt2 * rowStep)
}
