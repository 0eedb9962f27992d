package scene

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/camera"
	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// maxBlocks is the most blocks that a cell has.
const maxBlocks = kernel.CellWidth / 2 * (kernel.StepRows << 3) / 2

// block is 2x2 pixels, as the kernel reads them.
type block struct {
	raw  uint16
	u, v uint8 // in blocks from its cell's corner
}

// patchwork is some of a cell's blocks, with what it takes to place them.
type patchwork struct {
	blocks              [maxBlocks]block
	corner, right, down Point // the direction of the first block, and its change to the next
}

// direction returns the direction of a block, scaled to a depth of 1.
func (p *patchwork) direction(b block) Point {
	return p.corner.Plus(p.right, float64(b.u)).Plus(p.down, float64(b.v))
}

// readBlocks returns the blocks of a cell with a depth between near and far, valid until the next call.
func (s *Scene) readBlocks(cell int32, near, far float64) (*patchwork, []block) {
	cam, f, p := &s.Camera, s.Camera.Frame, &s.patchwork
	left, top, right, bottom := s.cells.bounds(int(cell), cam)
	least, perMetre := cam.Least, 1/f.Unit
	from := uint16(clamp(near*perMetre, float64(least), math.MaxUint16-1))
	span := uint16(clamp(far*perMetre, float64(from), math.MaxUint16-1)) - from
	count := 0
	for v := top; v+1 < bottom; v += 2 {
		upper := f.Pix[v*f.Stride+left:][:right-left]
		lower := f.Pix[(v+1)*f.Stride+left:][:len(upper)]
		for u := 1; u < len(upper); u += 2 {
			raw := kernel.Second(upper[u-1]-least, upper[u]-least, lower[u-1]-least, lower[u]-least) + least
			p.blocks[count%maxBlocks] = block{raw, uint8(u >> 1), uint8((v - top) >> 1)}
			if raw-from <= span {
				count++
			}
		}
	}
	u, v := float64(left)+0.5, float64(top)+0.5
	p.corner = cam.Along(cam.Ray(u, v))
	p.right, p.down = cam.Along(cam.Ray(u+2, v)).Plus(p.corner, -1), cam.Along(cam.Ray(u, v+2)).Plus(p.corner, -1)
	return p, p.blocks[:count]
}

// measurement is the near surface in one cell.
type measurement struct {
	Point         // the mean of the readings, which noise does not pull nearer
	least float64 // the least x among them
	depth float64
	cell  int32
}

// measure finds the near surface among a cell's obstacle pixels within halfWidth of the x axis.
// It fails if there is none, or too little of it to be believed.
func (s *Scene) measure(cell int32, halfWidth float64) (m measurement, ok bool) {
	var found [maxBlocks]struct{ x, y, z, depth float32 }
	cam, near := &s.Camera, s.cellDepth(cell)
	count, least := 0, float32(math.MaxFloat32)
	patch, blocks := s.readBlocks(cell, 0, 1.1*near+2*s.Scatter(near))
	for _, b := range blocks {
		// This is the exact form of the kernel's test.
		z := float64(b.raw) * cam.Frame.Unit
		p := cam.Origin.Plus(patch.direction(b), z)
		if math.Abs(p.Y) < halfWidth && p.Z > s.tolerance.at(z) && p.Z < s.tolerance.top && !s.isBody(p) {
			f := &found[count]
			f.x, f.y, f.z, f.depth = float32(p.X), float32(p.Y), float32(p.Z), float32(z)
			count, least = count+1, min(least, f.x)
		}
	}
	var sum Point
	m.least = float64(least)
	agreeing, limit := 0.0, least+float32(s.Scatter(near))
	for _, b := range found[:count] {
		if b.x <= limit {
			sum = sum.Plus(Point{X: float64(b.x), Y: float64(b.y), Z: float64(b.z)}, 1)
			m.depth += float64(b.depth)
			agreeing++
		}
	}
	if agreeing < 2 {
		return m, false
	}
	m.Point, m.depth, m.cell = Point{}.Plus(sum, 1/agreeing), m.depth/agreeing, cell
	needed := int(clamp(s.blocksOver(leastArea, m.depth), leastBlocks, leastBlocks+1.5*float64(s.cells.height)))
	return m, int(agreeing) >= needed || s.spansCells(m) || s.supported(m, needed)
}

// Speckle covers a few pixels at any depth, whereas a real thing covers more the nearer it is.
// It must cover this many blocks, and this area in square metres.
const (
	leastBlocks = 7
	leastArea   = 2e-4
)

// blocksOver returns how many blocks an area covers at a depth.
func (s *Scene) blocksOver(area, depth float64) float64 {
	return area * s.Camera.Fx * s.Camera.Fy / (4 * depth * depth)
}

// spansCells reports whether the two cells above or below a measurement agree with it, which no
// speck can bring about.
func (s *Scene) spansCells(m measurement) bool {
	near, window := s.cellDepth(m.cell), 0.02*m.depth+s.Scatter(m.depth)
	run := 0
	for step := -2; step <= 2 && run < 3; step++ {
		cell := int(m.cell) + step*s.cells.columns
		if run++; cell < 0 || cell >= len(s.cells.near) || math.Abs(s.cellDepth(int32(cell))-near) > window {
			run = 0
		}
	}
	return run == 3 && math.Abs(m.depth-near) < window
}

func (s *Scene) heightOf(patch *patchwork, b block) float64 {
	return s.Camera.Origin.Z + patch.direction(b).Z*float64(b.raw)*s.Camera.Frame.Unit
}

// supported reports whether the needed number of blocks around a measurement agree with it.
func (s *Scene) supported(m measurement, needed int) bool {
	window := 0.02*m.depth + s.Scatter(m.depth)
	// A low thing shows little above the tolerance, so its lower part may speak for it.
	lowest := s.tolerance.at(m.depth) - math.Abs(s.tolerance.at(m.depth))/3
	column, row := int(m.cell)%s.cells.columns, int(m.cell)/s.cells.columns
	for _, step := range [...][2]int{{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}} {
		u, v := column+step[0], row+step[1]
		if u < 0 || v < 0 || u >= s.cells.columns || v >= s.cells.rows {
			continue
		}
		cell := int32(v*s.cells.columns + u)
		if step != [2]int{0, 1} && s.cellDepth(cell) > m.depth+window {
			continue
		}
		patch, blocks := s.readBlocks(cell, m.depth-window, m.depth+window)
		for _, b := range blocks {
			if s.heightOf(patch, b) > lowest {
				if needed--; needed == 0 {
					return true
				}
			}
		}
	}
	return false
}

// firstInTheWay returns the nearest obstacle that the robot would meet going straight on.
// It measures the nearest candidate, and then only those that could still be nearer.
func (s *Scene) firstInTheWay() (best measurement, found bool) {
	const negligible = 0.02 // metres
	candidates := s.cells.candidates
	for i := range candidates {
		if candidates[i] < candidates[0] {
			candidates[0], candidates[i] = candidates[i], candidates[0]
		}
	}
	blur, bound := s.cells.blur(&s.Camera).X, math.Inf(1)
	for _, c := range candidates {
		if c.metres() >= bound {
			continue
		}
		m, ok := s.measure(c.index(), s.Width/2)
		if !ok || m.X > s.Range {
			continue
		}
		bound = min(bound, m.least-negligible-blur*m.depth)
		if !found || m.X < best.X {
			best, found = m, true
		}
	}
	return best, found
}

// mayBeSwell reports whether a site could be only a swell in the floor, as a stereo camera's slow
// errors outgrow the tolerance beyond about 3 m. One that the view cuts off may be of any height.
func (s *Scene) mayBeSwell(site *Site) bool {
	const reach = 3.3 // metres
	above := site.Middle()
	above.Z = 0.01 * above.Dot(above)
	return above.Range() > reach && site.Top < above.Z && s.FloorKnown() && s.Camera.InView(above)
}

// heightAt returns the height of a thing whose highest site is given.
func (s *Scene) heightAt(site *Site) float64 {
	const step, tallest, low = 0.1, 3.0, 0.6 // metres
	z, top := s.cellDepth(site.topCell), site.Top
	if top < min(low, s.tolerance.top-2*step) {
		top = 0
		patch, blocks := s.readBlocks(site.topCell, 0, 1.05*z+s.Scatter(z))
		for _, b := range blocks {
			top = max(top, s.heightOf(patch, b))
		}
	}
	if site.Top < s.tolerance.top-2*step {
		return top
	}
	// The cells end at the robot's top, so the rest is felt for.
	ray := s.Camera.Along(float64(s.cells.rayX[site.topCell]), float64(s.cells.rayY[site.topCell]))
	above := s.Camera.Origin.Plus(ray, z)
	for above.Z += step; above.Z < tallest && s.Camera.Look(above) == camera.Occupied; above.Z += step {
		top = above.Z
	}
	return top
}
