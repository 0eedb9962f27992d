package floor

import "math"

// band is the neighbourhood of a plane in which samples count as lying on it.
type band struct {
	slope Vector
	// The half-width at inverse depth w is fixed + perW*w.
	fixed, perW float64
}

// bandAround returns the band of a plane, for samples whose w has the given noise.
func bandAround(slope Vector, noise float64) band {
	const maxShare = 0.15 // of the camera's height: the band must stay well below a low camera
	perHeight := slope.length()
	return band{slope: slope, fixed: Deviations*noise + warp*perHeight, perW: min(unevenness*perHeight, maxShare)}
}

func (b band) widened(factor float64) band {
	return band{slope: b.slope, fixed: b.fixed * factor, perW: b.perW * factor}
}

func (b *band) halfWidth(s *sample) float64 { return b.fixed + b.perW*s.w }

// above returns how far a sample is above the plane, in half-widths.
func (b *band) above(s *sample) float64 { return (s.w - s.on(b.slope)) / b.halfWidth(s) }

// holds reports whether a sample with a reading lies in the band.
func (b *band) holds(s *sample) bool { return math.Abs(s.w-s.on(b.slope)) < b.halfWidth(s) }

// weight returns what a sample's reading counts for in a fit, if it is trusted.
func (b *band) weight(s *sample) float64 {
	width := b.halfWidth(s)
	return 1 / (width * width)
}

// trust is 1 for a near inverse depth, and falls to almost nothing just beyond TrustedDepth.
func trust(w float64) float64 {
	const least = 0.002 // so that a floor that is all far away can still be fitted
	odds := w * TrustedDepth
	odds *= odds
	odds *= odds
	odds *= odds
	odds *= odds
	return (odds + least) / (odds + 1)
}

// equations are the normal equations of a weighted least-squares fit of a slope to samples.
type equations struct {
	xx, xy, x, yy, y, n float64 // the symmetric matrix
	xw, yw, w           float64 // the right-hand side
}

func (e *equations) add(s *sample, weight float64) {
	x, y := weight*s.x, weight*s.y
	e.xx += x * s.x
	e.xy += x * s.y
	e.x += x
	e.yy += y * s.y
	e.y += y
	e.n += weight
	e.xw += x * s.w
	e.yw += y * s.w
	e.w += weight * s.w
}

// addRobustly adds a sample with Tukey's biweight, which falls to nothing at the band's edge, and
// returns its support for the plane: its trust on it, and 0 outside the band.
func (e *equations) addRobustly(s *sample, b *band) (support float64) {
	expected, width := s.on(b.slope), b.halfWidth(s)
	off := s.w - expected
	if math.Abs(off) >= width || s.w == 0 {
		return 0
	}
	weight := 1 / (width * width)
	inside := 1 - off*off*weight
	support = inside * trust(expected)
	e.add(s, support*inside*weight)
	return support
}

// believing returns equations that hold a fit near a slope, as firmly as one sample holds it within
// its band: to about tilt radians, and to the share stretch of its height. They settle whatever the
// samples leave open, such as the tilt across a thin strip of floor.
func believing(slope Vector, tilt, stretch float64) equations {
	square := slope.Dot(slope)
	across, along := 1/(tilt*tilt*square), 1/(stretch*stretch*square)
	extra := slope.times((along - across) / square)
	return equations{
		xx: across + extra.X*slope.X, xy: extra.X * slope.Y, x: extra.X * slope.Z,
		yy: across + extra.Y*slope.Y, y: extra.Y * slope.Z,
		n:  across + extra.Z*slope.Z,
		xw: along * slope.X, yw: along * slope.Y, w: along * slope.Z,
	}
}

// solveWith returns the best slope for samples of that much support, given a belief. Errors of
// neighbouring samples go together, so that all of them count as no more than so many independent ones.
func (e *equations) solveWith(belief *equations, support float64) Vector {
	const independent = 120
	k := max(support/independent, 0.01)
	sum := equations{
		xx: e.xx + k*belief.xx, xy: e.xy + k*belief.xy, x: e.x + k*belief.x,
		yy: e.yy + k*belief.yy, y: e.y + k*belief.y, n: e.n + k*belief.n,
		xw: e.xw + k*belief.xw, yw: e.yw + k*belief.yw, w: e.w + k*belief.w,
	}
	return sum.solve()
}

func (e *equations) rows() (a, b, c Vector) {
	return Vector{e.xx, e.xy, e.x}, Vector{e.xy, e.yy, e.y}, Vector{e.x, e.y, e.n}
}

// solve returns the best slope. Equations that began as a belief always have one.
func (e *equations) solve() Vector {
	a, b, c := e.rows()
	bc := b.cross(c)
	return bc.times(e.xw).plus(c.cross(a).times(e.yw)).plus(a.cross(b).times(e.w)).times(1 / a.Dot(bc))
}

// negligible reports whether a change of slope moves the plane, at the samples that were added,
// by so little of its band that it may be noise.
func (e *equations) negligible(change Vector, support float64) bool {
	const share = 0.09
	a, b, c := e.rows()
	return change.Dot(Vector{a.Dot(change), b.Dot(change), c.Dot(change)}) < share*share*support
}
