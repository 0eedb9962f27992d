package accuracy

import (
	"fmt"
	"math"

	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// Setup is a room, a robot with its camera, and what the summarizer is told of them.
type Setup struct {
	Room    sim.Room
	Camera  sim.Camera
	Noise   uint64 // the seed of the sensors' and the poses' errors
	Options summarize.Options
}

// The two cameras of a robot that drives.
const (
	lowLevel    = "low, level"
	highPitched = "high, pitched"
)

// driving draws the robot for a drive, with one of the two cameras. Half are told their mount.
func (d dice) driving(camera string) Setup {
	mount := sim.Mount{Height: d.between(0.25, 0.4), Pitch: d.around(2), Roll: d.around(2)}
	if camera == highPitched {
		mount.Height, mount.Pitch = d.between(1, 1.3), d.between(20, 28)
	}
	s := Setup{Camera: sim.NewCamera(424, 240, mount), Noise: d.Uint64(), Options: summarize.DefaultOptions()}
	s.Room.Wave = d.between(0, 0.004)
	if d.chance(0.5) {
		s.tellMount(d)
	}
	return s
}

// cameraOf returns the camera of a numbered drive: they take turns.
func cameraOf(number int) string { return [...]string{lowLevel, highPitched}[number%2] }

func (s *Setup) put(things ...sim.Thing) { s.Room.Things = append(s.Room.Things, things...) }

func (s *Setup) body() sim.Body {
	body := sim.Body{Width: s.Options.Width, Height: s.Options.Height, Length: s.Options.Length}
	if front := s.Options.Front; front != nil {
		body.Front = *front
	}
	return body
}

// tellMount gives the summarizer the mount as a person would measure it: up to 2° and 2 cm wrong.
func (s *Setup) tellMount(d dice) {
	mount := s.Camera.Mount
	sin, cos := math.Sincos(d.between(0, 2*math.Pi))
	wrong := d.between(0, 2)
	s.Options.Mount = summarize.Mount{
		Height: mount.Height + d.around(min(0.02, mount.Height/20)),
		Pitch:  mount.Pitch + wrong*sin, Roll: mount.Roll + wrong*cos,
	}
}

// Describe names the camera, and the floor that was found.
func (s *Setup) Describe(floor summarize.Floor) string {
	in, mount, given := s.Camera.Intrinsics, s.Camera.Mount, "not given"
	if s.Options.Mount.Height != 0 {
		given = "given"
	}
	return fmt.Sprintf("%dx%d, focal length %.0f; mount %.2f,%.1f,%.1f %s; floor %s %.2f,%.1f,%.1f",
		in.Width, in.Height, in.Fx, mount.Height, mount.Pitch, mount.Roll, given, floor.Source, floor.Height, floor.Pitch, floor.Roll)
}
