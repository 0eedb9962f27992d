package accuracy

import (
	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// kind is a family of scenes.
type kind struct {
	name   string
	blocks bool // its subject ends the free way
	build  func(*Scene, dice)
}

const tooNear = "too near"

func kinds() []kind {
	return []kind{
		{"box", true, addBox},
		{"column", true, addColumn},
		{"3 cm post", true, func(s *Scene, d dice) {
			s.add(sim.Column(d.upTo(0.5, 2), s.inLane(d, 0), 0.03, d.between(0.5, 1.4)))
		}},
		{"9 cm box", true, func(s *Scene, d dice) { addLowBox(s, d, 0.09, d.upTo(0.5, 1)) }},
		{"12 cm box", true, func(s *Scene, d dice) { addLowBox(s, d, 0.12, d.upTo(1, 2)) }},
		{"table top", true, func(s *Scene, d dice) {
			s.add(sim.Table(d.between(0.5, 3), d.around(0.05), d.between(0.5, 1.4), s.Options.Width+d.between(0.4, 1.2), d.between(0.4, 1.1))...)
		}},
		{"hanging sign", true, func(s *Scene, d dice) {
			s.add(sim.Box(d.between(0.6, 3), s.inLane(d, 0), 0.05, d.between(0.4, 1.2), 2.2).Above(s.Options.Height - d.between(0.2, 0.6)))
		}},
		{"wall", true, func(s *Scene, d dice) {
			x := d.between(0.5, 5)
			s.add(sim.Wall(x, -6, x, 6).Turned(d.around(45)))
		}},
		{"17 cm step down", true, func(s *Scene, d dice) {
			s.add(sim.StepDown(d.upTo(0.5, 2.5), 0.17).SeenFrom(depth.Pose{Theta: pick(d, 0, d.around(0.4))}))
		}},
		{"black thing", true, func(s *Scene, d dice) {
			s.add(sim.Box(d.between(0.5, 3), s.inLane(d, 0), 0.3, d.between(0.3, 0.9), d.between(0.4, 1.8)).Darkened())
		}},
		{"glass wall", true, func(s *Scene, d dice) {
			x := d.between(0.6, 3)
			s.add(sim.Wall(x, -d.between(0.6, 4), x, d.between(0.6, 4)).Turned(d.around(25)).Darkened())
		}},
		{tooNear, true, func(s *Scene, d dice) {
			s.Camera.Noise.Flicker = d.between(0.01, 0.1)
			s.Camera.MinRange = pick(d, s.Camera.MinRange, d.between(0.3, 0.55)) // as with a wide baseline
			s.add(sim.Box(d.between(0.05, s.Camera.MinRange-0.05), d.around(0.15), 0.25, d.between(0.15, 0.6), s.Camera.Mount.Height+d.between(0.05, 0.8)))
		}},
		{"lintel", false, func(s *Scene, d dice) {
			s.Camera.Mount.Pitch = d.between(-15, 20) // a steeper camera does not see one
			if s.Options.Mount.Height != 0 {
				s.tellMount(d)
			}
			s.add(sim.Box(d.between(0.8, 3), 0, d.between(0.1, 0.6), 8, 2.6).Above(s.Options.Height + d.between(0.15, 0.5)))
		}},
		{"door frame", false, func(s *Scene, d dice) {
			spare := d.between(0.1, 0.3) // on each side, were the robot in the middle
			s.add(sim.Doorway(d.between(0.8, 3), d.around(spare-0.08), s.Options.Width+2*spare, s.Options.Height+d.between(0.2, 0.6), 3)...)
		}},
		{"open floor", false, func(*Scene, dice) {}},
		{"holes", false, func(s *Scene, d dice) { s.Camera.Noise.Holes = d.between(0.03, 0.08) }},
		{"empty border", false, func(s *Scene, d dice) {
			s.Camera.Noise.Border = int(d.between(0.01, 0.06) * float64(s.Camera.Intrinsics.Height))
		}},
		{"empty left band", false, func(s *Scene, d dice) {
			s.Camera.Noise.LeftBand, s.Camera.Baseline = true, d.between(0.05, 0.095)
		}},
		{"wavy floor", false, func(s *Scene, d dice) {
			s.Room.Wave = min(d.between(0.008, 0.02), s.Camera.Mount.Height/15)
			s.Camera.Noise.Ripple = d.between(0.04, 0.08)
		}},
		{"speckle", false, func(s *Scene, d dice) {
			s.Camera.Noise.Speckle, s.Camera.Noise.SpeckleSize = d.between(0.001, 0.005), pick(d, 1, 2)
		}},
		{"odd blanks", false, func(s *Scene, d dice) { s.Camera.Noise.Blank = d.blank(s.Camera.Unit) }},
		{"far floor too deep", false, func(s *Scene, d dice) { s.Camera.Noise.FarFloor = d.between(0.03, 0.12) }},
		{"lens distortion", true, func(s *Scene, d dice) {
			s.Camera.Intrinsics.Distortion = depth.Distortion{
				Lens:         depth.BrownConrady,
				Coefficients: [8]float64{d.between(-0.08, 0.2), d.between(0, 0.02), d.around(0.002), d.around(0.002)},
			}
			addBox(s, d)
		}},
		{"camera off centre", true, func(s *Scene, d dice) {
			mount := &s.Camera.Mount
			mount.X, mount.Y, mount.Yaw = -d.between(0, 0.3), d.around(s.Options.Width/3), d.around(12)
			s.Options.Offset = summarize.Offset{Forward: mount.X, Left: mount.Y, Yaw: mount.Yaw}
			addBox(s, d)
		}},
		{"camera on its side", true, func(s *Scene, d dice) {
			s.Camera.Mount.Roll += pick(d, -90.0, 90)
			s.tellMount(d)
			addBox(s, d)
		}},
		{"camera facing up", true, func(s *Scene, d dice) {
			s.Camera.Mount.Height, s.Camera.Mount.Pitch = d.between(0.08, 0.6), -d.between(25, 60)
			s.tellMount(d)
			addColumn(s, d)
		}},
	}
}

// inLane draws a place across the robot's lane, or up to overhang metres beside it.
func (s *Scene) inLane(d dice, overhang float64) float64 {
	return d.around(s.Options.Width/2 + overhang)
}

func addBox(s *Scene, d dice) { s.add(d.box(d.between(0.4, 4), s.inLane(d, 0.3))) }

func addColumn(s *Scene, d dice) {
	s.add(sim.Column(d.between(0.4, 4), s.inLane(d, 0.15), d.between(0.3, 0.55), d.between(1.1, 1.9)))
}

func addLowBox(s *Scene, d dice, height, x float64) {
	s.add(sim.Box(x, s.inLane(d, 0), d.between(height, 0.3), d.between(height, 0.3), height))
}
