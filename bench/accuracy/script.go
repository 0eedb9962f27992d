package accuracy

import (
	"math"
	"math/rand/v2"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// script is a drive that is the same whatever the advice. The robot's front starts near the zero pose.
type script struct {
	Setup
	start   depth.Pose
	walkers []sim.Walker
	moves   []move
	// second and lidar are further sensors, where the robot has them.
	second *sim.Camera
	lidar  *sim.Lidar
}

// The names of the further sensors.
const (
	secondName = "second"
	lidarName  = "lidar"
)

// move is a stretch of a script.
type move struct {
	seconds float64
	speed   float64 // metres a second
	turn    float64 // degrees a second
	gap     float64 // metres before whatever is in the way, at which the robot comes to a halt
}

// newScript returns drive number run of a kind of scene.
func newScript(seed uint64, kind sceneKind, run int) *script {
	stream := uint64(run)
	for _, letter := range kind.name {
		stream = 31*stream + uint64(letter)
	}
	d := dice{rand.New(rand.NewPCG(seed, stream))}
	s := &script{Setup: d.driving(cameraOf(run)), start: depth.Pose{Y: d.around(0.03), Theta: d.around(0.02)}}
	s.put(sim.Walls(-3, -d.between(2.5, 4), d.between(8, 11), d.between(2.5, 4))...)
	s.wait(0.3)
	kind.build(s, d)
	return s
}

func (s *script) wait(seconds float64) { s.moves = append(s.moves, move{seconds: seconds}) }

// drive goes straight on, or back for a negative distance. It halts 15 to 30 cm before what is in the way.
func (s *script) drive(d dice, distance float64) {
	speed := d.between(0.4, 0.8)
	s.moves = append(s.moves, move{seconds: math.Abs(distance) / speed, speed: math.Copysign(speed, distance), gap: d.between(0.15, 0.3)})
}

// approach drives up to what is about a distance ahead, stands there, and backs away.
func (s *script) approach(d dice, distance float64) {
	s.drive(d, distance+0.2)
	s.wait(1.5)
	s.drive(d, -0.8)
}

// turn turns on the spot.
func (s *script) turn(d dice, degrees float64) {
	rate := d.between(35, 60)
	s.moves = append(s.moves, move{seconds: math.Abs(degrees) / rate, turn: math.Copysign(rate, degrees)}, move{seconds: 0.5})
}

// weave drives about 4 m, swinging to one side and then to the other.
func (s *script) weave(d dice) {
	speed, turn := d.between(0.4, 0.7), pick(d, -1.0, 1)*d.between(8, 20)
	for _, sign := range [...]float64{1, -1, -1, 1} {
		s.moves = append(s.moves, move{seconds: 1 / speed, speed: speed, turn: sign * turn, gap: 0.25})
	}
}

// addSensor tells the summarizer of a further sensor.
func (s *script) addSensor(name string, mount sim.Mount) {
	s.Options.Sensors = map[string]summarize.Sensor{name: {
		Mount:  summarize.Mount{Height: mount.Height, Pitch: mount.Pitch, Roll: mount.Roll},
		Offset: summarize.Offset{Forward: mount.X, Left: mount.Y, Yaw: mount.Yaw},
	}}
}

// instant is how things stand at one frame.
type instant struct {
	room sim.Room
	base depth.Pose
}

// play returns each tick of the script. The robot has inertia, and stands still rather than touch anything.
func (s *script) play() (instants []instant) {
	const acceleration, turnAcceleration = 1, 120 // metres and degrees a second, each second
	toward := func(now, wanted, rate float64) float64 {
		return now + max(-rate*tick.Seconds(), min(wanted-now, rate*tick.Seconds()))
	}
	body, w := s.body(), newWorld(s.Room, s.walkers)
	base := s.Room.Stand(body.BaseAt(s.start), body)
	var speed, turn float64
	for _, m := range s.moves {
		for range int(math.Round(m.seconds / tick.Seconds())) {
			instants = append(instants, instant{w.room(), base})
			w.advance(body.FrontAt(base), body)
			room, wanted := w.room(), m.speed
			if wanted > 0 {
				free, _ := room.Free(body.FrontAt(base), body)
				wanted = min(wanted, 2*max(free-m.gap, 0))
			}
			speed, turn = toward(speed, wanted, acceleration), toward(turn, m.turn, turnAcceleration)
			if next := room.Stand(roll(base, speed, turn), body); touched(room, body.FrontAt(next), body) < 0 {
				base = next
			} else {
				speed, turn = 0, 0
			}
		}
	}
	return instants
}
