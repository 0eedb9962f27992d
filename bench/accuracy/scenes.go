package accuracy

import (
	"math"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
)

// sceneKind is a family of scripted drives.
type sceneKind struct {
	name  string
	build func(*script, dice)
}

func (k sceneKind) String() string { return k.name }

func sceneKinds() []sceneKind {
	return []sceneKind{
		{"box", upTo(func(d dice, x float64) []sim.Thing { return []sim.Thing{d.box(x, d.around(0.3))} })},
		{"low-box", upTo(func(d dice, x float64) []sim.Thing { return []sim.Thing{d.lowBox(x, d.around(0.2))} })},
		{"black-box", upTo(func(d dice, x float64) []sim.Thing { return []sim.Thing{d.box(x, d.around(0.2)).Darkened()} })},
		{"table", upTo(func(d dice, x float64) []sim.Thing {
			return sim.Table(x, d.around(0.1), d.between(0.6, 1), d.between(1.2, 1.8), d.between(0.45, 0.9))
		})},
		{"counter", upTo(func(d dice, x float64) []sim.Thing {
			width, height, jut := d.between(1, 3), d.between(0.8, 1.1), d.between(0.15, 0.3)
			return []sim.Thing{sim.Box(x, 0, 0.8, width, height).Above(height - 0.08), sim.Box(x+jut, 0, 0.8-2*jut, width, height-0.08)}
		})},
		{"chair", upTo(func(d dice, x float64) []sim.Thing { return d.chair(x, d.around(0.25)) })},
		{"rope", upTo(func(d dice, x float64) []sim.Thing { return sim.Rope(x+d.around(0.3), -0.9, x+d.around(0.3), 0.9) })},
		{"rail", upTo(func(d dice, x float64) []sim.Thing {
			return sim.Rail(x+d.around(0.3), -1.2, x+d.around(0.3), 1.2, d.between(0.2, 0.9), pick(d, 0.012, 0.02, 0.04))
		})},
		{"stairs-up", upTo(func(d dice, x float64) []sim.Thing { return d.stairs(x, 1) })},
		{"stairs-down", upTo(func(d dice, x float64) []sim.Thing { return d.stairs(x, -1) })},
		{"turn-back", turnBack},
		{"doorway", doorway},
		{"shop", shop},
		{"ramp-up", func(s *script, d dice) { ramp(s, d, 0, 1) }},
		{"ramp-down", func(s *script, d dice) { ramp(s, d, 1, 0) }},
		{"follow", follow},
		{"passer-by", passerBy},
		{"oncoming", oncoming},
		{"crowd", crowd},
		{"flying-pixels", func(s *script, d dice) {
			s.Camera.Noise.Flying = 0.25
			shop(s, d)
		}},
		{"blinking", func(s *script, d dice) {
			s.Camera.Noise.Blink = d.between(0.3, 0.7)
			shop(s, d)
		}},
		{"second-camera", secondCamera},
		{"lidar", func(s *script, d dice) {
			addLidar(s)
			turnBack(s, d) // whose box the lidar mostly sees over, and must not clear
		}},
		{"upward-camera", upwardCamera},
	}
}

func (d dice) lowBox(x, y float64) sim.Thing {
	return sim.Box(x, y, d.between(0.2, 0.4), d.between(0.2, 0.4), d.between(0.12, 0.22)).Turned(d.around(45))
}

// chair draws a chair that faces any way, with its near side about at x.
func (d dice) chair(x, y float64) []sim.Thing {
	const half = 0.22
	return sim.Place(depth.Pose{X: x + half, Y: y, Theta: d.around(math.Pi)}, sim.Chair(-half, 0)...)
}

func (d dice) stairs(x, direction float64) []sim.Thing {
	flight := sim.Stairs(0, 0, d.between(1.2, 3), direction*d.between(0.15, 0.19), 3+d.IntN(5))
	return sim.Place(depth.Pose{X: x, Theta: d.around(0.3)}, flight...)
}

func (d dice) walker(path ...sim.Point) sim.Walker {
	return sim.Walker{Height: pick(d, d.between(1.1, 1.5), d.between(1.5, 1.9), d.between(1.5, 1.9)), Speed: d.between(0.7, 1.4), Path: path}
}

// crosser draws someone who crosses the x axis about at x, from either side.
func (d dice) crosser(x, slant float64) sim.Walker {
	side := pick(d, -1.0, 1)
	return d.walker(sim.Point{X: x - slant, Y: side * d.between(1.6, 2.1)}, sim.Point{X: x + slant, Y: -side * d.between(1.6, 2.1)})
}

// furnish puts things along both sides of an aisle.
func (s *script) furnish(d dice, count int, halfWidth float64) {
	for i := range count {
		x, y := d.between(0.8, 6.5), float64(1-i%2*2)*(halfWidth+d.between(0.4, 1))
		s.put(pick(d, []sim.Thing{d.furniture(x, y)}, []sim.Thing{d.furniture(x, y)}, d.chair(x, y), sim.Table(x, y, 1.2, 0.7, 0.75))...)
	}
}

// upTo makes the scene in which the robot drives up to something.
func upTo(subject func(d dice, x float64) []sim.Thing) func(*script, dice) {
	return func(s *script, d dice) {
		x := d.between(2.2, 3.4)
		s.put(subject(d, x)...)
		s.furnish(d, d.IntN(4), 1.6)
		s.approach(d, x)
	}
}

// turnBack passes a low box, turns on the spot when it has long been out of view, and drives at it.
func turnBack(s *script, d dice) {
	x, side := d.between(1.8, 2.4), pick(d, -1.0, 1)
	s.put(d.lowBox(x, side*d.between(1, 1.2)))
	s.furnish(d, d.IntN(4), 1.8)
	s.drive(d, x+0.15+s.Options.Width/2)
	s.wait(0.8)
	s.turn(d, side*90)
	s.drive(d, 1)
}

// doorway drives through a door, or in one case of three up to one that is too narrow.
func doorway(s *script, d dice) {
	x, spare := d.between(2, 3), pick(d, -0.06, d.between(0.12, 0.3), d.between(0.12, 0.3))
	s.put(sim.Doorway(x, 0, s.Options.Width+2*spare, 2, 4)...)
	s.put(d.furniture(x+d.between(2, 3), d.around(1.5)))
	s.drive(d, x+1.2)
}

// shop weaves along a cluttered aisle, and looks round.
func shop(s *script, d dice) {
	s.furnish(d, 8+d.IntN(5), d.between(0.55, 0.9))
	s.weave(d)
	s.turn(d, d.around(120))
}

// ramp drives over a slope of 1:20 to 1:12 between two levels, each 0 for the lower or 1 for the upper.
func ramp(s *script, d dice, from, to float64) {
	const extent = 14 // metres: beyond the walls
	x, length := d.between(1.2, 2), d.between(2, 3.5)
	rise := length / pick(d, 12, d.between(12, 20))
	s.put(sim.Ramp(x-extent, 0, extent, extent, from*rise, from*rise), sim.Ramp(x, 0, length, extent, from*rise, to*rise),
		sim.Ramp(x+length, 0, extent, extent, to*rise, to*rise), d.box(x+length+d.between(1.2, 2), d.around(1)).Raised(to*rise))
	s.drive(d, x+length+0.8)
}

// follow drives behind a walker, at the same speed.
func follow(s *script, d dice) {
	x, y := d.between(1, 2.2), d.around(0.15)
	walker := d.walker(sim.Point{X: x, Y: y}, sim.Point{X: x + 5, Y: y + d.around(0.2)})
	walker.Speed = d.between(0.5, 0.9)
	s.walkers = append(s.walkers, walker)
	s.furnish(d, d.IntN(5), 1)
	s.moves = append(s.moves, move{seconds: 5 / walker.Speed, speed: walker.Speed, gap: 0.3})
}

// passerBy has two people cross before a parked robot, which then drives over their trail.
func passerBy(s *script, d dice) {
	first, second := d.crosser(d.between(0.65, 1), 0), d.crosser(d.between(1.2, 2.5), d.around(0.5))
	second.Start = d.between(0.5, 2)
	s.walkers = append(s.walkers, first, second)
	s.wait(6.5)
	s.drive(d, 1.5)
}

// oncoming has someone walk up to the robot as it drives, and step aside.
func oncoming(s *script, d dice) {
	x, y, side := d.between(2.2, 2.8), d.around(0.2), pick(d, -1.0, 1)
	s.walkers = append(s.walkers, d.walker(sim.Point{X: x + 2, Y: y}, sim.Point{X: x, Y: y}, sim.Point{X: x + d.around(0.3), Y: side * 2}))
	s.drive(d, 1.3)
	s.wait(2)
	s.drive(d, 2)
}

// crowd drives slowly among people who cross, walk alongside in pairs, and stand about.
func crowd(s *script, d dice) {
	for range 4 + d.IntN(3) {
		walker := d.crosser(d.between(2, 5.5), d.around(1))
		walker.Start = d.between(0, 4)
		s.walkers = append(s.walkers, walker)
	}
	side := pick(d, -1.0, 1)
	pair := d.walker(sim.Point{X: 7, Y: side}, sim.Point{X: -2, Y: side})
	s.walkers = append(s.walkers, pair)
	pair.Path = []sim.Point{{X: 7, Y: 1.6 * side}, {X: -2, Y: 1.6 * side}}
	s.walkers = append(s.walkers, pair)
	s.put(sim.Person(depth.Pose{X: d.between(2, 5), Y: -side * d.between(0.9, 1.5), Theta: d.around(math.Pi)}, 1.7)...)
	s.moves = append(s.moves, move{seconds: 8, speed: d.between(0.2, 0.4), gap: 0.4})
}

// secondCamera turns round to a low box that only the rear camera has seen, and drives at it.
func secondCamera(s *script, d dice) {
	s.second = new(sim.NewCamera(424, 240, sim.Mount{Height: 0.3, Pitch: 10, Yaw: 180, X: -s.Options.Width}))
	s.addSensor(secondName, s.second.Mount)
	s.put(d.lowBox(-d.between(1.7, 1.9), d.around(0.15)))
	s.furnish(d, 2+d.IntN(4), 0.8)
	s.drive(d, -0.3)
	s.wait(0.5)
	s.turn(d, pick(d, -180.0, 180))
	s.drive(d, 0.8)
}

func addLidar(s *script) {
	s.lidar = new(sim.NewLidar(sim.Mount{Height: 0.2, X: -s.Options.Width / 2}))
	s.addSensor(lidarName, s.lidar.Mount)
}

// upwardCamera has a camera that faces up at people, whichever the run, and a lidar that does the work.
func upwardCamera(s *script, d dice) {
	s.Camera.Mount.Height, s.Camera.Mount.Pitch = d.between(0.3, 0.6), -d.between(30, 45)
	s.tellMount(d)
	addLidar(s)
	x := d.between(2.2, 3.4)
	s.put(sim.Box(x, d.around(0.3), d.between(0.3, 0.6), d.between(0.3, 1.5), d.between(0.3, 0.5)), sim.Box(-3, 0, 14, 9, 2.7).Above(2.6))
	s.furnish(d, d.IntN(4), 1.6)
	s.approach(d, x)
}
