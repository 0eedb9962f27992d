package floor

import (
	"cmp"
	"math"
	"slices"
)

const (
	maxSurfaces = 32
	maxMerged   = 8
	// minRegion is the fewest connected cells that count as a piece of a surface.
	minRegion = 12
	// growthBudget bounds the cells that one search visits while growing, whatever the frame holds.
	growthBudget = 3 * cells
	// loosely is a belief that only keeps the fit to a line of cells from having no answer.
	loosely = 5
)

// surface is a plane that could be level, and the cells on it.
type surface struct {
	slope Vector
	size  int     // cells
	trust float64 // summed over them
	label uint8   // of its cells
}

// worth ranks surfaces: by their cells, with far ones counting for little.
func (s *surface) worth() float64 { return s.trust + float64(s.size)/6 }

// search finds the surfaces of a frame that could be the floor.
type search struct {
	grid
	mount    *Plane
	last     Plane        // the floor that was lately seen under that mount, if any
	slope    float64      // radians of the steepest ramp
	deeper   float64      // metres by which the floor may lie lower than the mount says
	labels   [cells]uint8 // zero for a cell on no surface
	tried    [cells]bool  // as part of a region, so it is no use as a seed
	queue    [cells]uint16
	store    [maxSurfaces]surface
	surfaces []surface // worthiest first

	candidateStore [maxMerged]candidate
	candidates     []candidate // worthiest first
}

// run finds the candidates in a frame of the grid's layout.
func (s *search) run(pix []uint16) {
	s.read(pix)
	clear(s.labels[:])
	clear(s.tried[:])
	s.surfaces = s.store[:0]
	s.growRegions()
	s.mergeRegions()
	s.survey()
}

// growRegions grows a region from every promising seed, from the foot of the image upwards.
// Seeds on flat ground go first: one on the edge of a step would start a plane across both levels.
func (s *search) growRegions() {
	budget := growthBudget
	for _, flatOnly := range [...]bool{true, false} {
		for row := rows - 2; row > 0; row -= 2 {
			for column := 1; column < columns-1 && budget > 0 && len(s.surfaces) < maxSurfaces; column += 2 {
				if i := row*columns + column; !s.tried[i] {
					budget -= s.sow(i, flatOnly)
				}
			}
		}
	}
}

// sow grows a region from cell i, which is not on the grid's edge, if the surface there could be
// floor. It keeps the region if that still could, and returns the number of cells visited.
func (s *search) sow(i int, flatOnly bool) (visited int) {
	const flat = 0.4 // of the gate
	left, right, above, below := s.around(i)
	seed := s.cells[i]
	seed.dx = (s.cells[above].dx + seed.dx + s.cells[below].dx) / 3
	seed.dy = (s.cells[left].dy + seed.dy + s.cells[right].dy) / 3
	slope := seed.slope()
	if !s.plausible(slope, 3) {
		s.tried[i] = true
		return 0
	}
	if gate := s.gateOf(slope); flatOnly && !(max(gate.twist(&s.cells[left]), gate.twist(&s.cells[right]),
		gate.twist(&s.cells[above]), gate.twist(&s.cells[below])) < flat) {
		return 0
	}
	region := s.grow(i, slope, uint8(len(s.surfaces)+1))
	if region.size >= minRegion && s.plausible(region.slope, 2) {
		s.surfaces = append(s.surfaces, region)
	} else {
		for _, member := range s.queue[:region.size] {
			s.labels[member] = 0
		}
	}
	return region.size
}

// plausible reports whether a plane could be the floor. A slack of 1 is for a finished fit, and
// more allows for a rougher one. It is false for a slope that is not a number.
func (s *search) plausible(slope Vector, slack float64) bool {
	const roughness = 0.3 // the share by which a fit may be out, for each unit of slack
	height := 1 / slope.length()
	down := slope.times(height)
	spare := slack - 1
	if s.mount != nil {
		// A mount may be 2° and a few centimetres out, and the robot rocks. A step is higher than this.
		// A ramp is tilted further, and meets the robot's own floor somewhere before it.
		const rampFoot = 1.2 // metres
		tilt, rise := (6+12*spare)*degree, down.Dot(s.mount.Forward)
		if math.Abs(rise) > tilt/2 {
			tilt += s.slope / 2
		} else {
			rise = 0
		}
		lower := height - s.mount.Height
		return down.minus(s.mount.Down).length() < tilt && (spare > 0 || !s.isPlatform(slope)) &&
			max(lower-s.deeper-max(rise, 0)*rampFoot, min(rise, 0)*rampFoot-lower) < MinStep+mountHeight+roughness*spare*s.mount.Height
	}
	// These go a little beyond the poses that are promised, and stop short of where a wall, seen
	// from any of those, could pass for a floor.
	const (
		lowest, highest = 0.05, 2.1 // metres
		sinPitchUp      = 0.375     // 22°
		sinPitchDown    = 0.883     // 62°
		tanRoll         = 0.625     // 32°
	)
	tilt := spare * maxRock * degree
	return height > lowest/slack && height < highest*(1+roughness*spare) &&
		down.Z > -sinPitchUp-tilt && down.Z < sinPitchDown+tilt/2 && math.Abs(down.X) < tanRoll*(1+roughness*spare)*down.Y
}

// isPlatform reports whether a plane lies level above the last floor, and further than that from where the
// mount puts it. The mount alone is not exact enough to tell a low platform that fills the view.
func (s *search) isPlatform(slope Vector) bool {
	height := 1 / slope.length()
	rise := s.last.Height - height
	return rise > MinStep/2 && rise < maxStair && slope.times(height).minus(s.last.Down).length() < MountTilt &&
		s.mount.Height-height > s.last.Height-s.mount.Height
}

// showsPlatform reports whether the worthiest surface of the last search was a platform.
func (s *search) showsPlatform() bool {
	return s.mount != nil && len(s.surfaces) > 0 && s.isPlatform(s.surfaces[0].slope)
}

// gate tells the cells of a plane from those of other things that only pass through it.
type gate struct {
	band
	twistScale float64
}

func (s *search) gateOf(slope Vector) gate {
	// An upright surface differs from the floor by most of the floor's whole slope.
	twist := 0.5*slope.length() + 1.5*s.gradientNoise
	return gate{bandAround(slope, s.noise), 1 / (twist * twist)}
}

// twist is 0 where the surface at a cell lies as the plane does, and 1 at the most that is allowed.
// It is NaN for a cell with no gradient.
func (g *gate) twist(c *cell) float64 {
	dx, dy := c.dx-g.slope.X, c.dy-g.slope.Y
	return (dx*dx + dy*dy) * g.twistScale
}

func (g *gate) alongside(c *cell) bool { return g.twist(c) < 1 }

func (g *gate) admits(c *cell) bool { return g.alongside(c) && g.holds(&c.sample) }

// grow labels the cells that join the seed in one plane, which it refits as they come. Growing
// stops at a step's edge, where a fit to all cells at once could tilt to take in both levels.
func (s *search) grow(seed int, slope Vector, label uint8) surface {
	gate := s.gateOf(slope)
	fit := believing(slope, loosely, loosely)
	s.queue[0], s.labels[seed] = uint16(seed), label
	size, refitAt, trusted := 1, 8, 0.0
	for done := 0; done < size; done++ {
		i := int(s.queue[done])
		s.tried[i] = true
		c := &s.cells[i]
		trusted += c.trust
		fit.add(&c.sample, c.trust*gate.weight(&c.sample))
		if done == refitAt {
			gate = s.gateOf(fit.solve())
			refitAt += refitAt / 2
		}
		left, right, above, below := s.around(i)
		for _, next := range [...]int{left, right, above, below} {
			if s.labels[next] == 0 && gate.admits(&s.cells[next]) {
				s.queue[size], s.labels[next] = uint16(next), label
				size++
			}
		}
	}
	return surface{slope: fit.solve(), size: size, trust: trusted, label: label}
}

// mergeRegions lets each region, worthiest first, take in the others and the loose cells on its plane.
func (s *search) mergeRegions() {
	worthiestFirst := func(a, b surface) int { return cmp.Compare(b.worth(), a.worth()) }
	slices.SortStableFunc(s.surfaces, worthiestFirst)
	merged := 0
	for i := 0; i < len(s.surfaces) && merged < maxMerged; i++ {
		if s.surfaces[i].size > 0 {
			s.absorb(&s.surfaces[i], s.surfaces[i+1:])
			s.surfaces[merged] = s.surfaces[i]
			merged++
		}
	}
	s.surfaces = s.surfaces[:merged]
	slices.SortStableFunc(s.surfaces, worthiestFirst)
}

// absorb gives a surface the loose cells on its plane and the smaller regions that are mostly on
// it, whose size becomes zero, and fits it again.
func (s *search) absorb(into *surface, smaller []surface) {
	gate := s.gateOf(into.slope)
	gate.band = gate.widened(fitWidth)
	var shared [maxSurfaces + 1]int
	for i, label := range &s.labels {
		if label != 0 && label != into.label && gate.holds(&s.cells[i].sample) {
			shared[label]++
		}
	}
	heights := s.heightsOver(into.slope)
	var taken [maxSurfaces + 1]bool
	taken[into.label] = true
	for i := range smaller {
		if region := &smaller[i]; 3*shared[region.label] > 2*region.size && math.Abs(heights[region.label]) < MinStep {
			taken[region.label], region.size = true, 0
		}
	}
	fit := believing(into.slope, loosely, loosely)
	into.size, into.trust = 0, 0
	for i, label := range &s.labels {
		if c := &s.cells[i]; taken[label] || label == 0 && gate.admits(c) {
			s.labels[i] = into.label
			into.size++
			into.trust += c.trust
			fit.addRobustly(&c.sample, &gate.band)
		}
	}
	into.slope = fit.solve()
}

// heightsOver returns the mean height over a plane, in metres, of each label's cells. It shows a
// step that is lost in the noise of any one cell.
func (s *search) heightsOver(slope Vector) (heights [maxSurfaces + 1]float64) {
	var weights [maxSurfaces + 1]float64
	for i, label := range &s.labels {
		if c := &s.cells[i]; label != 0 {
			heights[label] += c.trust * (c.w - c.on(slope))
			weights[label] += c.trust * c.w
		}
	}
	for label, weight := range weights {
		if weight != 0 {
			heights[label] /= weight * slope.length()
		}
	}
	return heights
}
