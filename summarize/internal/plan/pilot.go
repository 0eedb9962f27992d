package plan

import (
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// Pilot chooses the heading to steer. It allocates nothing after [NewPilot].
type Pilot struct {
	*Compass
	planner *Planner
	stop    float64 // metres: the robot drives no nearer than this to anything ahead

	planned float64   // when, in seconds
	goal    geom.Vec2 // of the path
	refused float64   // when a path last could not be followed
	last    geom.Vec2 // the last heading, in the world; zero for none

	course geom.Pose // the robot's, before it began a detour
	detour bool
	barred bool      // the detour follows a path, from the course's place
	heeded float64   // when it last faced the heading, or had turned well towards it
	faced  geom.Vec2 // its own heading then
}

// NewPilot returns a pilot for a robot that keeps a stop distance.
func NewPilot(robot *sense.Robot, stop float64) *Pilot {
	return &Pilot{Compass: NewCompass(robot), planner: NewPlanner(robot), stop: stop}
}

// Reset forgets the course so far.
func (p *Pilot) Reset() {
	p.planned, p.last, p.detour = 0, geom.Vec2{}, false
	p.planner.Path, p.planner.Refused = p.planner.Path[:0], p.planner.Refused[:0]
}

// Steer is a heading, and how far to follow it.
type Steer struct {
	Bearing  float64 // radians
	Distance float64
}

// Wander returns the heading for a robot that has no goal: along its course, or through one of some gaps
// if that soon ends. The course is the way that it faces, and is kept for as long as it follows a detour.
func (p *Pilot) Wander(g *grid.Grid, base geom.Pose, gaps []Gap, now float64) (steer Steer, ok bool) {
	// To turn right round takes longer than the pilot's patience.
	if along := base.Heading.Dot(p.last); along > heeding || base.Heading.Dot(p.faced) < heeding && along > p.faced.Dot(p.last) {
		p.heeded, p.faced = now, base.Heading
	}
	if now-p.heeded >= patience || !p.detour {
		p.course, p.detour, p.heeded, p.faced, p.barred = base, false, now, base.Heading, false
	}
	wanted := sectorOf(geom.Pose{Heading: base.Heading}.Local(p.course.Heading))
	if !p.barred {
		p.course.At = base.At
	}
	// A detour that has led to a dead end needs a path, to anywhere that is further on.
	p.barred = p.detour && p.course.Local(base.At).X < p.worthwhile() && (p.barred || p.clear[wanted] < p.worthwhile() && len(gaps) == 0)
	if p.barred {
		steer, ok = p.Towards(g, base, p.course.Apply(geom.Vec2{X: horizon + lookahead}), horizon, now)
	} else {
		through, least := wanted, geom.Ahead/2
		for _, gap := range gaps {
			if off := apart(gap.nearestTo(wanted), wanted); gap.passes && off < least && p.clear[wanted] < lookahead+p.stop {
				through, least = gap.nearestTo(wanted), off
			}
		}
		steer, ok = p.steer(g, base, geom.Headings()[through].Scale(p.robot.Range), p.worthwhile(), !p.detour)
	}
	p.detour = ok && (steer.Bearing != 0 || wanted != geom.Ahead)
	return steer, ok
}

// worthwhile returns how far a heading must lead to be worth taking.
func (p *Pilot) worthwhile() float64 { return min(p.stop+passing, p.robot.Range-leeway) }

// Gaps appends the gaps in view, from right to left.
func (p *Pilot) Gaps(gaps []Gap) []Gap { return p.gaps(gaps, p.worthwhile()) }

// Towards returns the heading that follows a path over the grid to a goal in the world, which is
// reached within some metres. It may point out of view.
func (p *Pilot) Towards(g *grid.Grid, base geom.Pose, goal geom.Vec2, reach, now float64) (Steer, bool) {
	aim := base.Local(goal)
	if distance := aim.Len(); !p.cuts(aim, min(distance, grid.Reach)) {
		return p.steer(g, base, aim, min(p.stop+leeway, distance), false)
	}
	if now-p.planned > geom.Clamp(float64(p.planner.Searched)/searchRate, replanEvery, patience) || p.planned == 0 || goal.To(p.goal) > max(reach, lookahead) {
		if p.planned, p.goal = now, goal; now-p.refused > refusalLife {
			p.planner.Refused = p.planner.Refused[:0]
		}
		p.planner.Plan(g, base.At, goal, reach)
	}
	path := p.planner.Path
	for len(path) > 1 && path[1].To(base.At) < max(path[0].To(base.At), p.robot.Front) {
		path = path[1:] // it has been driven
	}
	for i, place := range path {
		local := base.Local(place)
		distance := local.Len()
		if i > 0 && (distance > lookahead || distance > p.stop && p.cuts(local, distance)) {
			break
		}
		aim = local
	}
	steer, ok := p.steer(g, base, aim, min(p.stop+leeway, base.At.To(goal)), false)
	// Headings are held to more than a path is. Unless it is told, the next search finds the same one.
	// A robot that is stopped keeps to its last heading anyhow.
	way := aim.Unit()
	strays := p.Reach(geom.Ahead) >= p.stop && geom.Heading(steer.Bearing).Dot(way) < refusing
	if len(path) > 0 && p.refused < p.planned && (!ok || strays) {
		p.refused = now
		p.planner.Refuse(base.Apply(way.Scale(p.stop)))
	}
	return steer, ok
}

// cuts reports whether going straight to a place on the path comes too near to something.
func (p *Pilot) cuts(place geom.Vec2, distance float64) bool {
	heading := sectorOf(place)
	return p.clear[heading] < distance-p.robot.Front || p.margin[heading] < (p.robot.Width+comfort)/2
}

func sectorOf(p geom.Vec2) int { return geom.SectorOf(geom.Bearing(p, p.Len())) }

// steer picks the heading nearest to a place along which the robot can go at least some metres.
func (p *Pilot) steer(g *grid.Grid, base geom.Pose, aim geom.Vec2, least float64, inView bool) (Steer, bool) {
	wanted := sectorOf(aim)
	last := wanted
	if p.last != (geom.Vec2{}) {
		last = sectorOf(geom.Pose{Heading: base.Heading}.Local(p.last))
	}
	far := geom.Clamp(aim.Len()-p.robot.Front, least, lookahead)
	// A robot that has just set off, or has no view of the floor, has nothing better than unchecked floor.
	careful := p.isAmongThings && g.Unchecked(base.Apply(geom.Vec2{X: p.robot.Front + p.stop/2}), geom.Vec2{}, 1) == 0
	heading, ok := p.Choose(wanted, last, p.stop, least, far, inView, func(heading int) float64 {
		if !careful {
			return 0
		}
		return p.unchecked(g, base, heading)
	})
	if !ok {
		p.last = geom.Vec2{}
		return Steer{}, false
	}
	p.last = base.Turn(geom.Headings()[heading])
	reach := min(p.clear[heading], p.robot.Range)
	if inView {
		reach = p.Reach(heading)
	}
	steer := Steer{float64(heading-geom.Ahead) * geom.SectorAngle, min(max(reach-p.stop, reach/2), aim.Len())}
	if heading == wanted {
		steer.Bearing = aim.Angle()
	}
	return steer, true
}
