package scene

import (
	"math"
	"math/bits"

	"github.com/depthwatch/depthwatch/summarize/internal/camera"
)

// The size of the grid of probes, which gives a rough look at the whole image.
const (
	ProbeColumns = 20
	ProbeRows    = 14
)

// leastSide is the least width and height, in pixels, of an image that has room for probes.
const leastSide = 4 * camera.Rim

// ProbePixel returns where in the image a probe is.
func (s *Scene) ProbePixel(column, row int) (u, v int) {
	return camera.Rim + (2*column+1)*(s.Camera.Width-2*camera.Rim)/(2*ProbeColumns),
		camera.Rim + (2*row+1)*(s.Camera.Height-2*camera.Rim)/(2*ProbeRows)
}

// probe reads the probes, and from their neighbours the camera's noise.
func (s *Scene) probe() {
	const longestMinRange = 0.5 // metres, among common cameras
	cam := &s.Camera
	s.minRange, s.furthest = longestMinRange, 0
	if min(cam.Width, cam.Height) < leastSide {
		clear(s.Probes[:])
		return
	}
	// No stereo camera does better than a twentieth of a pixel of disparity over 5 cm.
	least := 1 / cam.Fx
	sum, count := 0.0, 1.0
	for row := range ProbeRows {
		for column := range ProbeColumns {
			u, v := s.ProbePixel(column, row)
			z := cam.Surface(u, v)
			s.Probes[row][column] = float32(z)
			if z > 0 {
				s.minRange, s.furthest = lesser(s.minRange, 1.1*z), greater(s.furthest, z)
			}
			if (row+column)%4 != 0 || z < 0.8 {
				continue
			}
			if bend, ok := s.bendAt(u, v); ok && bend < 20*least*z*z {
				sum, count = sum+bend/(z*z), count+1
			}
		}
	}
	// √(π/2) / √6 gives the deviation of a mean of four, and a pixel's own is some 1.6 times that.
	const deviationPerBend = 0.82
	noise := greater(least, deviationPerBend*sum/count)
	if s.noise == 0 {
		s.noise = noise
	}
	s.noise += (noise - s.noise) / 8
}

// bendAt returns the second difference along the row through a pixel, in metres. On any plane it is
// noise alone; a large one is an edge. It is taken over means of four pixels, well apart, so that it
// tells of the blotches in a stereo camera's noise as well as of the grain.
func (s *Scene) bendAt(u, v int) (bend float64, ok bool) {
	const span, apart = 4, 8
	if u < apart || u+apart+span > s.Camera.Width {
		return 0, false
	}
	row, sum := s.Camera.Frame.Row(v)[u-apart:][:2*apart+span], 0
	for i := range span {
		left, middle, right := row[i], row[apart+i], row[2*apart+i]
		if min(left, middle, right) == 0 {
			return 0, false
		}
		sum += int(left) - 2*int(middle) + int(right)
	}
	return math.Abs(float64(sum)) / span * s.Camera.Frame.Unit, true
}

// checkReturns ends the way at the robot's front when the rays ahead do not return, and the floor
// cannot say how far away the cause is.
func (s *Scene) checkReturns() {
	if s.Way.Blind == 0 && s.Way.Until == AtRange {
		if sight := s.sightAlong(Point{X: 1}); sight < s.Way.Free {
			s.Way.Free, s.Way.Until = sight, AtSight
		}
	}
	if s.Way.Blind == 0 && s.Camera.Origin.Z > s.tolerance.top {
		s.checkScreen()
	}
	voids := s.voidProbes()
	// Where no floor is seen, only the rays speak for the way, and scraps of them cannot.
	const longBlind = 1.5 // metres
	if s.Way.Blind == 0 && s.Way.Until != AtObstacle && voids.share() > 0.9 ||
		(s.Way.Blind == 0 || s.Way.Blind > longBlind) && voids.riddles() {
		s.Way.Free, s.Way.Until = 0, AtVoid
		return
	}
	// Floor inside the minimum range returns nothing, but so may the nearer part of what is only just measured.
	atMinRange := s.Way.Blind == 0 && s.Way.Until == AtObstacle && s.Way.Free < s.minRange
	sky, dark := voids.sky(), flicker{limit: s.furthest}
	for row, columns := range voids.patches() {
		for ; columns != 0; columns &= columns - 1 {
			column := bits.TrailingZeros32(columns)
			u, v := s.ProbePixel(column, row)
			direction := s.Camera.Direction(u, v)
			nearFloor := s.FloorKnown() && s.Camera.Origin.Z+s.minRange*direction.Z < 0
			if s.Camera.Masked(u, v) || nearFloor && !atMinRange {
				continue
			}
			// Open space returns nothing, so beside an obstacle that is seen it is no sign of anything.
			open := s.Way.Until == AtObstacle && sky[row]>>column&1 != 0 && (direction.Z > 0.1 || sky.share() > 0.5)
			if s.Way.Blind == 0 && !open && s.looksAhead(direction) {
				s.Way.Free, s.Way.Until = 0, AtVoid
				return
			}
			s.tally(&dark, u, v)
		}
	}
	if dark.flickering >= max(3, dark.probes/12) && !dark.isLeak() &&
		float64(dark.flickering-2) > 4*s.speckled(&voids)*float64(dark.probes) {
		s.Way.Free, s.Way.Until = 0, AtVoid
	}
}

// checkScreen ends the way at whatever hides its end from a camera that is higher than the robot's
// top. Such a camera may see only the part of a wall that the robot would pass under.
func (s *Scene) checkScreen() {
	end := Point{X: s.Way.Free}
	end.Z = s.HeightInView(end, 0, s.tolerance.top)
	if cam := &s.Camera; cam.Look(end) == camera.Hidden {
		u, v, _, _ := cam.Project(end)
		s.Way.Free, s.Way.Until = max(cam.Origin.Plus(cam.Direction(u, v), cam.Surface(u, v)).X, 0), AtSight
	}
}

// probeSet has a bit for each probe.
type probeSet [ProbeRows]uint32

func (s *Scene) voidProbes() (voids probeSet) {
	for row := range ProbeRows {
		for column, z := range &s.Probes[row] {
			if z == 0 {
				voids[row] |= 1 << column
			}
		}
	}
	return voids
}

// patches returns the probes that are in the set with their four neighbours.
func (p *probeSet) patches() (inner probeSet) {
	for row := 1; row < ProbeRows-1; row++ {
		inner[row] = p[row] & (p[row] << 1) & (p[row] >> 1) & p[row-1] & p[row+1]
	}
	return inner
}

// sky returns the probes that the set joins to the top of the image.
func (p *probeSet) sky() (sky probeSet) {
	above := p[0]
	for row := range ProbeRows {
		above = p[row] & (above | above<<1 | above>>1 | above<<2 | above>>2)
		sky[row] = above
	}
	return sky
}

// riddles reports whether the set leaves only scraps of the image's lower half. What is left of a
// thing in open space, however thin, hangs together along rows or along columns.
func (p *probeSet) riddles() bool {
	const all = 1<<ProbeColumns - 1
	left, across, upright := 0, 0, 0
	for row := ProbeRows / 2; row < ProbeRows; row++ {
		rest := ^p[row] & all
		left += bits.OnesCount32(rest)
		across += bits.OnesCount32(rest & (rest >> 1))
		upright += bits.OnesCount32(rest &^ p[row-1])
	}
	return 5*max(across, upright) < 3*left
}

func (p *probeSet) share() float64 {
	count := 0
	for _, row := range p {
		count += bits.OnesCount32(row)
	}
	return float64(count) / (ProbeRows * ProbeColumns)
}

// looksAhead reports whether a direction stays within the robot's way for as long as that is free,
// up to 2 m.
func (s *Scene) looksAhead(direction Point) bool {
	if direction.X <= 0 {
		return false
	}
	p := s.Camera.Origin.Plus(direction, (clamp(s.Way.Free, 0.5, 2)-s.Camera.Origin.X)/direction.X)
	return math.Abs(p.Y) < s.Width/2 && p.Z > s.tolerance.base && p.Z < s.tolerance.top
}

// speckled returns the share of the probes well inside what has readings that seem to flicker,
// which is what speckle alone would make of the void ones.
func (s *Scene) speckled(voids *probeSet) float64 {
	var returns probeSet
	for row := range returns {
		returns[row] = ^voids[row] & (1<<ProbeColumns - 1)
	}
	// A few probes say little, so they are weighed against a prior of some that are clean.
	lit := flicker{probes: 20}
	for row, columns := range returns.patches() {
		for columns &= columns << 1 & (columns >> 1); columns != 0; columns &= columns - 1 {
			u, v := s.ProbePixel(bits.TrailingZeros32(columns), row)
			s.tally(&lit, u, v)
		}
	}
	return float64(lit.flickering) / float64(lit.probes)
}

// flicker tallies the stray far readings around some probes. A stereo camera strews them over what
// is inside its minimum range.
type flicker struct {
	probes, flickering int
	strays, atLimit    int
	limit              float64 // the depth of the furthest surface in view, in metres
}

// isLeak reports whether the strays are of a surface just beyond the camera's range, which noise
// brings inside it here and there. They then lie at the limit, and not at any depth.
func (f *flicker) isLeak() bool { return 5*f.atLimit > 4*f.strays }

// tally adds the row through pixel (u, v) to f.
func (s *Scene) tally(f *flicker, u, v int) {
	const reach, far = 32, 0.9 // pixels, metres
	cam := &s.Camera
	if f.probes++; min(cam.Width, cam.Height) < leastSide {
		return
	}
	row := cam.Frame.Row(v)[max(u-reach, 0):min(u+reach, cam.Width)]
	least := uint16(min(far/cam.Frame.Unit, math.MaxUint16-1))
	apart := func(z, other uint16) bool { return max(z, other)-min(z, other) > z/5 }
	before := f.strays
	for i := 1; i < len(row)-1; i++ {
		if z := row[i]; z-least < math.MaxUint16-least && apart(z, row[i-1]) && apart(z, row[i+1]) {
			if f.strays++; math.Abs(float64(z)*cam.Frame.Unit-f.limit) < f.limit/4 {
				f.atLimit++
			}
		}
	}
	if f.strays >= before+2 {
		f.flickering++
	}
}
