package pose

import (
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// perSector is the most points that a view has in one sector: the nearest ones, and the furthest.
const perSector = 4

// View is the upright surfaces in one reading that are taken to stand still. Places are from the base.
type View struct {
	Origin geom.Vec2 // the sensor's place
	count  [geom.Sectors]uint8
	points [geom.Sectors][perSector]Point
}

// Point is a landmark.
type Point struct {
	At        geom.Vec2
	Normal    geom.Vec2 // of the wall that it is on; zero if it is on none
	Slices    uint16    // a bit for each height that it stands at. Only points that share one can be the same.
	MayMove   bool      // it is on something that could walk
	Deviation float64   // metres along the view
}

// Reset empties v for a sensor at a place.
func (v *View) Reset(origin geom.Vec2) {
	v.Origin = origin
	clear(v.count[:])
}

// Add takes a point of a sector about the sensor. In each sector they must come from near to far.
func (v *View) Add(sector int, p Point) {
	n := min(v.count[sector], perSector-1)
	v.points[sector][n], v.count[sector] = p, n+1
}

// matcher finds the robot's step by laying a view on an earlier one, the key. The key is kept while
// the robot is near it, so that one that stands does not drift.
type matcher struct {
	key        View
	keyPose    geom.Pose
	keyTime    float64
	keptUntil  float64                          // when the key is renewed at the earliest, unless the robot leaves it
	features   [geom.Sectors][perSector]feature // of the key's points
	hasNormals bool
}

// feature is what a point of the key is part of: a line, a post, or neither.
type feature struct {
	at     geom.Vec2 // a point on the line, or the middle of the post
	normal geom.Vec2 // zero for neither; along the view for a post
	isPost bool
	// slant is the variance of a line's direction. By as much, it seems to fix the motion along it.
	slant float64
	// spread is the variance of a wall's points about it. Where that is more than noise, it is rough or has a corner.
	spread float64
}

// match is a step as the view has it. What it does not fix is taken as zero.
type match struct {
	step          geom.Pose
	forward, turn bool // are fixed
	lost          bool
	deviation     float64 // of the forward part
	share         float64 // of the points that were paired
}

func (m *matcher) setKey(view *View, at geom.Pose, time float64) {
	m.key.Origin, m.key.count, m.keyPose, m.keyTime, m.hasNormals = view.Origin, view.count, at, time, false
	for sector, count := range &view.count {
		if count > 0 {
			m.key.points[sector] = view.points[sector]
		}
	}
}

// isOld reports whether the key is due for renewal, though no match has asked for that.
func (m *matcher) isOld(at geom.Pose, time float64) bool {
	return time-m.keyTime > keyPeriod || !m.isNear(at)
}

// isNear reports whether a pose is close enough to the key's to be matched with it.
func (m *matcher) isNear(at geom.Pose) bool {
	return at.At.To(m.keyPose.At) < keyDistance && math.Abs(m.keyPose.Heading.Cross(at.Heading)) < keyAngle
}

// follow renews the key if a view that was matched at a pose has moved on from it, and returns the
// metres of doubt that this bakes in. Such errors are independent, so their squares add up.
// The view from a robot that rests is changed only by those who pass, and soon comes back.
func (m *matcher) follow(view *View, at geom.Pose, time float64, last *match, rests bool) (doubt float64) {
	fits := last.forward && last.share > goodShare
	if fits {
		m.keptUntil = time + passingTime*float64(geom.Bit(rests))
	}
	if (fits || time < m.keptUntil && !last.lost) && m.isNear(at) {
		return 0
	}
	doubt = min(last.deviation*last.deviation/fixed*2, at.At.To(m.keyPose.At)/2)
	m.setKey(view, at, time)
	return doubt
}

// findNormals fits a line through each point of the key and its neighbours.
func (m *matcher) findNormals() {
	const reach, leastPoints, thin = 3, 4, 0.1 // sectors; points; the ratio of the variances across and along
	m.hasNormals = true
	for sector, count := range &m.key.count {
		for i, p := range m.key.points[sector][:count] {
			radius := firstGate/2 + 3*p.Deviation + reach*2*geom.SectorAngle*p.At.To(m.key.Origin)
			line, onWall := geom.LineFit{}, p.Normal != geom.Vec2{}
			for other := sector - reach; other <= sector+reach; other++ {
				other := geom.Wrap(other)
				for _, q := range m.key.points[other][:m.key.count[other]] {
					if offset := q.At.Sub(p.At); q.Slices&p.Slices != 0 && (!onWall || q.Normal == p.Normal) && offset.Dot(offset) < radius*radius {
						line.Add(offset, 1)
					}
				}
			}
			fit := line.Fit()
			f := feature{at: p.At.Add(fit.Middle)}
			switch {
			case onWall:
				askew := p.Normal.Dot(fit.Direction)
				f = feature{at: p.At, normal: p.Normal, slant: wallSlant, spread: fit.Across + (fit.Along-fit.Across)*askew*askew}
			case fit.Along < postRadius*postRadius+p.Deviation*p.Deviation:
				f.normal, f.isPost = f.at.Sub(m.key.Origin).Unit(), true
			case line.Weight >= leastPoints && fit.Across < thin*fit.Along:
				f.normal, f.slant = fit.Direction.Left(), lineSlant
			}
			m.features[sector][i] = f
		}
	}
}

// match finds the step from a pose that lays the view on the key, starting from an expected one.
func (m *matcher) match(view *View, from, expected geom.Pose, seconds float64) match {
	if !m.hasNormals {
		m.findNormals()
	}
	start := m.keyPose.StepTo(from)
	forward := priorForward + topAcceleration*seconds*seconds
	best := m.refine(view, start, expected, forward)
	// The robot may have started or stopped turning.
	for _, turn := range [...]float64{0, priorTurn / 2, -priorTurn / 2} {
		if best.share > goodShare {
			break
		}
		if other := m.refine(view, start, geom.Pose{At: expected.At, Heading: geom.Heading(turn)}, forward); other.share > best.share {
			best = other
		}
	}
	if !best.forward {
		lost := best.lost
		best = m.refine(view, start, geom.Pose{Heading: best.step.Heading}, pointNoise/10)
		best.forward, best.lost = false, lost
	}
	if !best.turn {
		best.step, best.forward = geom.Origin(), false
	}
	return best
}

// refine improves a step from start, which is on the key's axes, by Gauss-Newton rounds on the
// distances of the points from the key's lines. Its forward part is held with that deviation.
func (m *matcher) refine(view *View, start, step geom.Pose, forward float64) (result match) {
	const rounds, leastShare = 6, 0.3
	var e equations
	var change [3]float64 // from the first guess
	sideways := priorSideways + leverError*math.Abs(step.Heading.Y)
	prior := [3]float64{1 / (forward * forward), 1 / (sideways * sideways), 1 / (priorTurn * priorTurn)}
	gate := firstGate
	for range rounds {
		e = m.pair(view, start.Then(step), gate)
		held := e
		for i, weight := range prior {
			held.matrix[i][i] += weight
			held.sum[i] -= weight * change[i]
		}
		delta, _ := held.solve()
		step = step.Then(geom.NewPose(delta[0], delta[1], delta[2]))
		change = [3]float64{change[0] + delta[0], change[1] + delta[1], change[2] + delta[2]}
		gate = max(gate/2, 2*pointNoise)
	}
	e.matrix[0][0]++
	e.matrix[1][1] += prior[1]
	e.matrix[2][2]++
	_, variance := e.solve()
	information := max(1/variance[0]-e.spurious, 1)
	result = match{step: step, share: e.paired / max(e.points, 1), deviation: 1 / math.Sqrt(information)}
	result.lost = e.points > 0 && result.share < leastShare
	result.forward = !result.lost && result.deviation < fixed
	result.turn = !result.lost && math.Abs(variance[2]) < fixed*fixed
	return result
}

// pair returns the equations of a view at a pose on the key's axes. Points count for less as they
// lie further than gate from their line.
func (m *matcher) pair(view *View, at geom.Pose, gate float64) (e equations) {
	back := geom.Pose{Heading: at.Heading}
	for sector, count := range &view.count {
		for _, p := range view.points[sector][:count] {
			place := at.Apply(p.At)
			ray := place.Sub(m.key.Origin)
			distance := ray.Len()
			apart, f := m.nearest(place, p.Slices, geom.SectorOf(geom.Bearing(ray, distance)))
			if f == nil {
				continue
			}
			near := apart < gate+3*p.Deviation+2*geom.SectorAngle*distance
			if f.normal == (geom.Vec2{}) && near {
				continue // a corner says nothing either way
			}
			if !near && m.isNewcomer(ray, distance) {
				continue // to count it as unpaired would have the key renewed, with a walker in it
			}
			if e.points++; !near {
				continue
			}
			constrain := func(normal geom.Vec2, deviation float64) (fit float64) {
				residual, variance := normal.Dot(f.at.Sub(place)), pointNoise*pointNoise+max(deviation*deviation, f.spread-deviation*deviation)
				// The key is as noisy as the view. A narrower kernel holds on to the first guess, and a robot that has stopped seems to swing.
				fit = 1 / (1 + residual*residual/(gate*gate+16*variance))
				if p.MayMove {
					variance += shuffle * shuffle
				}
				normal = back.Local(normal)
				e.add([3]float64{normal.X, normal.Y, p.At.Cross(normal)}, residual, fit*fit/variance)
				if !f.isPost {
					e.spurious += f.slant * fit * fit / variance
				}
				return fit
			}
			fit := constrain(f.normal, p.Deviation*f.normal.Dot(ray)/distance)
			if e.paired += min(2*fit*fit, 1); f.isPost {
				constrain(f.normal.Left(), postRadius+distance*geom.SectorAngle/2)
			}
		}
	}
	return e
}

// isNewcomer reports whether a point, at the end of a ray from the key's sensor, is where the key saw through to something well behind.
func (m *matcher) isNewcomer(ray geom.Vec2, distance float64) bool {
	sector := geom.SectorOf(geom.Bearing(ray, distance))
	for other := sector - 1; other <= sector+1; other++ {
		other := geom.Wrap(other)
		if m.key.count[other] > 0 && m.key.points[other][0].At.To(m.key.Origin) < distance+keyDistance {
			return false
		}
	}
	return true
}

// nearest returns how far a place in a sector is from the key's nearest point, with that point's
// feature. That is nil if the key shows nothing there.
func (m *matcher) nearest(place geom.Vec2, slices uint16, sector int) (distance float64, f *feature) {
	least := math.Inf(1)
	for other := sector - 1; other <= sector+1; other++ {
		other := geom.Wrap(other)
		for i, q := range m.key.points[other][:m.key.count[other]] {
			if offset := q.At.Sub(place); q.Slices&slices != 0 && offset.Dot(offset) < least {
				least, f = offset.Dot(offset), &m.features[other][i]
			}
		}
	}
	return math.Sqrt(least), f
}

// equations are the normal equations for a step forward, a step to the left and a turn.
type equations struct {
	matrix         [3][3]float64
	sum            [3]float64
	points, paired float64
	spurious       float64 // how much of the information may come from errors in the normals
}

func (e *equations) add(gradient [3]float64, residual, weight float64) {
	for i, g := range gradient {
		g *= weight
		e.sum[i] += g * residual
		e.matrix[i][0] += g * gradient[0]
		e.matrix[i][1] += g * gradient[1]
		e.matrix[i][2] += g * gradient[2]
	}
}

// solve returns the solution and its variances, by Cramer's rule.
func (e *equations) solve() (solution, variance [3]float64) {
	var cofactors [3][3]float64
	for i := range 3 {
		a, b := &e.matrix[(i+1)%3], &e.matrix[(i+2)%3]
		cofactors[i] = [3]float64{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
	}
	dot := func(a, b [3]float64) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }
	determinant := dot(e.matrix[0], cofactors[0])
	for i := range 3 {
		solution[i], variance[i] = dot(cofactors[i], e.sum)/determinant, cofactors[i][i]/determinant
	}
	return solution, variance
}
