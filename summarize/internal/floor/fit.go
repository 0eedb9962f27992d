package floor

import "math"

// How far from its plane a real floor reads, besides the camera's noise.
const (
	unevenness = 0.015 // metres
	warp       = 0.005 // metres more for each metre of depth
)

// trustedDepth is where, in metres, a sample's weight has halved. Stereo cameras read floor beyond
// it too deep.
const trustedDepth = 3.0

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
	return band{slope: slope, fixed: 2.5*noise + warp*perHeight, perW: min(unevenness*perHeight, maxShare)}
}

func (b band) widened(factor float64) band {
	return band{slope: b.slope, fixed: b.fixed * factor, perW: b.perW * factor}
}

func (b *band) halfWidth(s *sample) float64 { return b.fixed + b.perW*s.w }

// above returns how far a sample is above the plane, in half-widths.
func (b *band) above(s *sample) float64 { return (s.w - s.on(b.slope)) / b.halfWidth(s) }

// holds reports whether a sample with a reading lies in the band.
func (b *band) holds(s *sample) bool { return math.Abs(s.w-s.on(b.slope)) < b.halfWidth(s) }

// weight returns what a sample's reading is worth to a fit.
func (b *band) weight(s *sample) float64 {
	near := s.w * trustedDepth
	near *= near
	near *= near
	near *= near
	width := b.halfWidth(s)
	return near / ((1 + near) * width * width)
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
// reports whether it was inside.
func (e *equations) addRobustly(s *sample, b *band) bool {
	off := b.above(s)
	inside := 1 - off*off
	if inside <= 0 || s.w == 0 {
		return false
	}
	e.add(s, inside*inside*b.weight(s))
	return true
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

func (e *equations) rows() (a, b, c Vector) {
	return Vector{e.xx, e.xy, e.x}, Vector{e.xy, e.yy, e.y}, Vector{e.x, e.y, e.n}
}

// solve returns the best slope. Equations that began as a belief always have one.
func (e *equations) solve() Vector {
	a, b, c := e.rows()
	bc := b.cross(c)
	return bc.times(e.xw).plus(c.cross(a).times(e.yw)).plus(a.cross(b).times(e.w)).times(1 / a.Dot(bc))
}

// shift returns the mean square, in half-widths, by which a change of slope moves the plane at the
// count samples that were added.
func (e *equations) shift(change Vector, count int) float64 {
	a, b, c := e.rows()
	return change.Dot(Vector{a.Dot(change), b.Dot(change), c.Dot(change)}) / float64(count)
}
