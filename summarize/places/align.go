package places

import (
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

// Alignment, in metres, radians and seconds.
const (
	alignPoints, alignRounds = 160, 3
	alignAge                 = 2.0  // of a mark that counts
	alignGate                = 0.35 // within which it is paired with a remembered surface
	faceGap                  = 0.25 // before a surface, at which the floor shows the side that it was seen from
	pointNoise, rangeNoise   = 0.03, 0.006
	// The errors of neighbouring points are alike, so that each counts as a share of one, and all as no more than this many.
	pointShare, independent = 0.5, 20.0
	priorShift, priorTurn   = 0.04, 0.014
)

// align returns the pose near a guess at which the marks in view lie best on the surfaces of earlier
// visits. It is Gauss-Newton on each mark's distance from the surface nearest to it.
func (v *visit) align(local *summarize.LocalMap, guess geom.Pose) geom.Pose {
	var points []geom.Vec2
	for layer := range local.Grid.Layers() {
		marks := local.Grid.Marks(layer)
		for i := range marks {
			m := &marks[i]
			if at := local.Base.Local(m.At); kindOf(m) == Solid && (isGrounded(m) || local.Sights[layer].Flat) && local.Seconds-m.Seen < alignAge && at.Len() < sightRange && !thingOf(local, m).Walks {
				points = append(points, at)
			}
		}
	}
	robot, now, stride := guess, unix(local.Time), len(points)/alignPoints+1
	for range alignRounds {
		var sum equations
		paired := 0.0
		for i := 0; i < len(points); i += stride {
			at := robot.Apply(points[i])
			surface, spread, ok := v.surfaceNear(at, robot.At, now)
			if !ok {
				continue
			}
			noise := pointNoise + rangeNoise*points[i].Dot(points[i])
			sum.add(at.Sub(robot.At).Left(), surface.Sub(at), spread, noise*noise)
			paired++
		}
		if paired == 0 {
			break
		}
		sum.scale(min(independent/paired, pointShare))
		off := guess.At.Sub(robot.At)
		sum.pull(0, off.X, priorShift)
		sum.pull(1, off.Y, priorShift)
		sum.pull(2, robot.Heading.Cross(guess.Heading), priorTurn)
		step := sum.solve()
		robot = geom.Pose{At: robot.At.Add(geom.Vec2{X: step[0], Y: step[1]}), Heading: robot.Turn(geom.Heading(step[2]))}
	}
	return robot
}

// spread is the covariance of some places.
type spread struct{ xx, xy, yy float64 }

// surfaceNear returns the surface nearest to a place, and how those around it spread: a wall holds
// a mark across it, but not along it. It must be of an earlier visit and face the viewer, or one
// side of a thing would be laid on another.
func (v *visit) surfaceNear(at, viewer geom.Vec2, now uint32) (nearest geom.Vec2, s spread, ok bool) {
	var sum geom.Vec2
	count, least := 0.0, alignGate*alignGate
	for p := range cellAt(at).disc(alignGate) {
		c := v.before(p)
		if c.kind != Solid || c.flags&lofty != 0 {
			continue
		}
		d := p.surface(c.surface).Sub(at)
		count, sum, s = count+1, sum.Add(d), spread{s.xx + d.X*d.X, s.xy + d.X*d.Y, s.yy + d.Y*d.Y}
		if d.Dot(d) < least {
			nearest, least, ok = at.Add(d), d.Dot(d), v.isOld(&c, now)
		}
	}
	if floor := v.before(cellAt(nearest.Add(viewer.Sub(at).Unit().Scale(faceGap)))); !ok || floor.kind != Free || !v.isOld(&floor, now) {
		return nearest, s, false
	}
	mean := sum.Scale(1 / count)
	return nearest, spread{s.xx/count - mean.X*mean.X, s.xy/count - mean.X*mean.Y, s.yy/count - mean.Y*mean.Y}, true
}

// equations are the normal equations for a shift along x and y and a turn, each with its right side last.
type equations [3][4]float64

// add enters a point that a turn moves along lever, and that is off by a residual. Large residuals count for less.
func (e *equations) add(lever, residual geom.Vec2, s spread, variance float64) {
	s.xx, s.yy = s.xx+variance, s.yy+variance
	weigh := func(p geom.Vec2) geom.Vec2 {
		return geom.Vec2{X: s.yy*p.X - s.xy*p.Y, Y: s.xx*p.Y - s.xy*p.X}.Scale(1 / (s.xx*s.yy - s.xy*s.xy))
	}
	trust := 1 / (1 + residual.Dot(weigh(residual))/4)
	columns := [...]geom.Vec2{{X: 1}, {Y: 1}, lever, residual}
	for row := range e {
		weighed := weigh(columns[row]).Scale(trust)
		for column, other := range columns {
			e[row][column] += weighed.Dot(other)
		}
	}
}

func (e *equations) scale(by float64) {
	for row := range e {
		for column := range e[row] {
			e[row][column] *= by
		}
	}
}

// pull enters the belief that one unknown has a value, give or take a deviation.
func (e *equations) pull(unknown int, value, deviation float64) {
	e[unknown][unknown] += 1 / (deviation * deviation)
	e[unknown][3] += value / (deviation * deviation)
}

// solve eliminates without pivoting, which the pulls make safe.
func (e *equations) solve() (unknowns [3]float64) {
	for pivot := range e {
		for row := range e {
			if factor := e[row][pivot] / e[pivot][pivot]; row != pivot {
				for column := range e[row] {
					e[row][column] -= factor * e[pivot][column]
				}
			}
		}
	}
	for row := range e {
		unknowns[row] = e[row][3] / e[row][row]
	}
	return unknowns
}
