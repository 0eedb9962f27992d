package scene

import (
	"iter"
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/camera"
	"github.com/depthwatch/depthwatch/summarize/internal/kernel"
)

// sample is a block of 2x2 pixels, as the kernel reads it.
type sample struct {
	Point
	depth float64
}

// blocks yields the blocks of a cell with a depth between near and far.
func (s *Scene) blocks(cell int32, near, far float64) iter.Seq[sample] {
	return func(yield func(sample) bool) {
		cam, f := &s.Camera, s.Camera.Frame
		left, top, right, bottom := s.cells.bounds(int(cell), cam)
		least := cam.Least
		from := uint16(clamp(near/f.Unit-float64(least), 0, math.MaxUint16))
		to := uint16(clamp(far/f.Unit, float64(least), math.MaxUint16-1)) - least
		for v := top; v+1 < bottom; v += 2 {
			upper, lower := f.Pix[v*f.Stride:][left:right], f.Pix[(v+1)*f.Stride:][left:right]
			for u := 1; u < len(upper); u += 2 {
				second := kernel.Second(upper[u-1]-least, upper[u]-least, lower[u-1]-least, lower[u]-least)
				if second < from || second > to {
					continue
				}
				z := float64(second+least) * f.Unit
				direction := cam.Along(cam.Ray(float64(left+u)-0.5, float64(v)+0.5))
				if !yield(sample{cam.Origin.Plus(direction, z), z}) {
					return
				}
			}
		}
	}
}

// isObstacle is the exact form of the kernel's test.
func (s *Scene) isObstacle(b sample) bool {
	return b.Z > s.tolerance.at(b.depth) && b.Z < s.tolerance.top && !s.isBody(b.Point)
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
	var found [kernel.CellWidth / 2 * kernel.StepRows << 3 / 2]struct{ x, y, z, depth float32 }
	count, near := 0, s.cellDepth(cell)
	m.least = math.Inf(1)
	for b := range s.blocks(cell, 0, 1.1*near+2*s.scatter(near)) {
		if math.Abs(b.Y) < halfWidth && s.isObstacle(b) {
			found[count].x, found[count].y, found[count].z, found[count].depth = float32(b.X), float32(b.Y), float32(b.Z), float32(b.depth)
			count++
			m.least = lesser(m.least, b.X)
		}
	}
	var sum Point
	agreeing, limit := 0.0, float32(m.least+s.scatter(near))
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
	return m, int(agreeing) >= needed || s.supported(m, needed)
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

// isArtefact reports whether a measurement is one of a stereo camera's two kinds of ghost: a small
// false match at the image's margin, or the smear between a near thing's edge and what is behind
// it. Neither doubt is allowed to clear the robot's way.
func (s *Scene) isArtefact(m measurement) bool {
	const (
		aside    = 4    // pixels
		jump     = 0.05 // of the depth
		baseline = 0.05 // metres: the narrowest in common use
	)
	cam := &s.Camera
	u, v, z, inView := cam.Project(m.Point)
	if float64(u)*z < baseline*cam.Fx {
		return true // the right imager does not see it
	}
	if !inView || cam.InMargin(u, v, z) {
		return !s.supported(m, int(clamp(s.blocksOver(5*leastArea, m.depth), 3*leastBlocks, 5*float64(s.cells.height))))
	}
	left, right := cam.Depth(max(u-aside, 0), v), cam.Depth(min(u+aside, cam.Width-1), v)
	least := jump*z + s.scatter(z)
	return lesser(left, right) > 0 && lesser(left, right) < z-least && greater(left, right) > z+least
}

// supported reports whether the needed number of blocks around a measurement agree with it.
func (s *Scene) supported(m measurement, needed int) bool {
	window := 0.02*m.depth + s.scatter(m.depth)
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
		for b := range s.blocks(cell, m.depth-window, m.depth+window) {
			if b.Z > lowest {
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
	candidates := s.chart.candidates
	for i := range candidates {
		if candidates[i].x < candidates[0].x {
			candidates[0], candidates[i] = candidates[i], candidates[0]
		}
	}
	blur, bound := s.cells.blur(&s.Camera).X, float32(math.Inf(1))
	for _, c := range candidates {
		if c.x >= bound {
			continue
		}
		m, ok := s.measure(c.cell, s.Width/2)
		if !ok || m.X > s.Range {
			continue
		}
		bound = min(bound, float32(m.least-negligible-blur*m.depth))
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

// siteOf returns the index of the site that a cell is part of.
func (s *Scene) siteOf(cell int32) int32 {
	p := s.cellPoint(cell)
	return int32(s.chart.squares[s.chart.place(p.X, p.Y)]) - 1
}

// heightAt returns the height of a thing whose highest site is given.
func (s *Scene) heightAt(site *Site) float64 {
	const step, tallest = 0.1, 3.0 // metres
	z, top := s.cellDepth(site.topCell), site.Top
	if top < s.tolerance.top-2*step {
		top = 0
		for b := range s.blocks(site.topCell, 0, 1.05*z+s.scatter(z)) {
			top = greater(top, b.Z)
		}
		return top
	}
	// The cells end at the robot's top, so the rest is felt for.
	above := s.cellPoint(site.topCell)
	for above.Z += step; above.Z < tallest && s.Camera.Look(above) == camera.Occupied; above.Z += step {
		top = above.Z
	}
	return top
}
