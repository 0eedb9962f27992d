package accuracy

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// The simulated robot is round, and turns on the spot.
const (
	tick      = 100 * time.Millisecond
	patience  = 45 * time.Second
	fastSpeed = 0.6 // metres a second
	slowSpeed = 0.3
	turnRate  = 45.0 // degrees a second
)

// Ending is how a trip ended.
type Ending string

// The endings.
const (
	GotPast   Ending = "got past"
	Stuck     Ending = "did not get past"
	HitSeen   Ending = "hit what the camera saw"
	HitUnseen Ending = "hit what the camera never saw"
)

// Trip is one room driven through.
type Trip struct {
	Room    int        `json:"room"`
	LoneBox bool       `json:"lone_box"`
	Ending  Ending     `json:"ending"`
	Seconds float64    `json:"seconds"`
	Pose    depth.Pose `json:"pose"`
	// Hit describes what was hit, from where the robot then stood.
	Hit string `json:"hit,omitzero"`
	// Setting describes the camera, and Sentence is the last that the robot was told.
	Setting  string `json:"setting"`
	Sentence string `json:"sentence"`
}

// Failed reports whether the robot hit what it saw, or did not get past a lone box.
func (t Trip) Failed() bool { return t.Ending == HitSeen || t.LoneBox && t.Ending != GotPast }

// String returns the trip on one line.
func (t Trip) String() string {
	kind := "cluttered"
	if t.LoneBox {
		kind = "lone box"
	}
	ending := string(t.Ending)
	if t.Hit != "" {
		ending += " (" + t.Hit + ")"
	}
	return fmt.Sprintf("room %d, %s: %s after %.1f s. %s. %s", t.Room, kind, ending, t.Seconds, t.Setting, t.Sentence)
}

// Course is a room in which a robot at the zero pose is sent to a goal on the x axis.
type Course struct {
	Scene
	Index   int
	LoneBox bool
	// Finish is the x beyond which the robot is past everything, and Goal that of its route's next stop.
	Finish, Goal float64
}

// NewCourse returns room number index of a seed. Even rooms have a lone box in the way, and odd
// ones several things of any kind.
func NewCourse(seed uint64, index int) *Course {
	d := dice{rand.New(rand.NewPCG(seed, ^uint64(index)))}
	c := &Course{Index: index, LoneBox: index%2 == 0, Finish: 4.5, Goal: 7}
	c.Camera = sim.NewCamera(424, 240, sim.Mount{Height: d.between(0.25, 1.2), Pitch: d.between(8, 28), Roll: d.around(4)})
	c.Noise, c.Options = d.Uint64(), summarize.DefaultOptions()
	if d.chance(0.5) {
		c.tellMount(d)
	}
	c.Options.Stops = []route.Stop{{ID: "start", Placed: true}, {ID: "goal", X: c.Goal, Placed: true}}
	c.Room = sim.Room{Things: sim.Walls(-2, -d.between(2.2, 4), 9, d.between(2.2, 4)), Wave: d.between(0, 0.004)}
	if c.LoneBox {
		c.add(d.box(d.between(2, 3), d.around(0.3)))
		return c
	}
	c.Finish = 6
	c.add(d.hazard(d.between(2, 3), d.around(0.4))...)
	for range 2 + d.IntN(4) {
		c.add(d.hazard(d.between(2, 5), d.around(2.2))...)
	}
	return c
}

// Drive has a robot follow the steer point and the decision, and nothing else, until it is past
// everything, hits something or runs out of time. It calls watch with each frame.
func (c *Course) Drive(renderer *sim.Renderer, watch func(depth.Pose, *Trial) error) (Trip, error) {
	summarizer, err := summarize.New(c.Options)
	if err != nil {
		return Trip{}, err
	}
	renderer.Reset(c.Camera, c.Noise)
	trip, seen := Trip{Room: c.Index, LoneBox: c.LoneBox}, make([]bool, len(c.Room.Things))
	for elapsed := tick; trip.Ending == ""; elapsed += tick {
		frame := renderer.Render(c.Room, trip.Pose)
		frame.Time = time.Unix(0, 0).Add(elapsed)
		for i, pixels := range coverage(renderer, c.Camera, len(seen)).things {
			seen[i] = seen[i] || pixels >= minThingPixels
		}
		summarizer.Report(depth.Report{Pose: new(trip.Pose), Time: frame.Time})
		summary, err := summarizer.Frame(frame)
		if err != nil {
			return Trip{}, err
		}
		if err := watch(trip.Pose, &Trial{Frame: frame, Summary: summary, Summarizer: summarizer}); err != nil {
			return Trip{}, err
		}
		trip.Pose = follow(trip.Pose, summary, c.Options.Width/2)
		trip.Seconds, trip.Setting, trip.Sentence = elapsed.Seconds(), c.describe(summary.Floor), summary.Sentence.String()
		hit := slices.IndexFunc(c.Room.Things, func(t sim.Thing) bool { return t.Touches(trip.Pose, c.body()) })
		if hit >= 0 {
			trip.Hit = c.Room.Things[hit].SeenFrom(trip.Pose).String()
		}
		switch {
		case hit >= 0 && seen[hit]:
			trip.Ending = HitSeen
		case hit >= 0:
			trip.Ending = HitUnseen
		case trip.Pose.X > c.Finish+c.Options.Width:
			trip.Ending = GotPast
		case elapsed >= patience:
			trip.Ending = Stuck
		}
	}
	return trip, nil
}

// follow returns the pose after one tick of doing as advised. The robot turns towards the steer
// point, and eases off the farther that lies to the side.
func follow(pose depth.Pose, advice *summarize.Summary, radius float64) depth.Pose {
	const gain, sharp = 2, 45 // degrees a second for each degree; degrees at which it only turns
	speed := fastSpeed * max(1-math.Abs(advice.Steer.Bearing)/sharp, 0)
	turn := max(-turnRate, min(gain*advice.Steer.Bearing, turnRate))
	switch advice.Decision {
	case summarize.Proceed:
	case summarize.SlowDown:
		speed *= slowSpeed / fastSpeed
	case summarize.TurnLeft:
		speed, turn = 0, turnRate
	case summarize.TurnRight:
		speed, turn = 0, -turnRate
	case summarize.Stop:
		speed, turn = 0, 0
	}
	theta, reach := pose.Theta+turn*tick.Seconds()*math.Pi/180, radius+speed*tick.Seconds()
	return depth.Pose{
		X:     pose.X - radius*math.Cos(pose.Theta) + reach*math.Cos(theta),
		Y:     pose.Y - radius*math.Sin(pose.Theta) + reach*math.Sin(theta),
		Theta: theta,
	}
}

// Trips is the outcome of [Drive].
type Trips struct {
	Seed  uint64 `json:"seed"`
	Trips []Trip `json:"trips"`
}

// Drive drives through the first rooms of a seed, on every core. It calls done, from any goroutine,
// with each trip and its last frame.
func Drive(ctx context.Context, seed uint64, rooms int, done func(Trip, *Trial) error) (*Trips, error) {
	trips, err := inParallel(ctx, rooms, func(renderer *sim.Renderer, i int) (Trip, error) {
		var last *Trial
		trip, err := NewCourse(seed, i).Drive(renderer, func(_ depth.Pose, trial *Trial) error {
			last = trial
			return ctx.Err()
		})
		if err != nil {
			return Trip{}, err
		}
		return trip, done(trip, last)
	})
	return &Trips{seed, trips}, err
}

func (t *Trips) count(holds func(Trip) bool) (n int) {
	for _, trip := range t.Trips {
		if holds(trip) {
			n++
		}
	}
	return n
}

// Check returns an error if any trip failed.
func (t *Trips) Check() error {
	if failed := t.count(Trip.Failed); failed > 0 {
		return fmt.Errorf("in %d of %d rooms of seed %d, the robot hit what it saw or did not get past a lone box", failed, len(t.Trips), t.Seed)
	}
	return nil
}

// WriteText writes how many trips had each ending, and the trips that failed.
func (t *Trips) WriteText(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%-30s%10s%11s\n", "ENDING", "LONE BOX", "CLUTTERED")
	for _, ending := range []Ending{GotPast, Stuck, HitSeen, HitUnseen} {
		fmt.Fprintf(&text, "%-30s%10d%11d\n", ending,
			t.count(func(trip Trip) bool { return trip.Ending == ending && trip.LoneBox }),
			t.count(func(trip Trip) bool { return trip.Ending == ending && !trip.LoneBox }))
	}
	fmt.Fprintf(&text, "\nSeed %d, %d rooms. Targets: nothing seen is hit, and every lone box is passed.\n", t.Seed, len(t.Trips))
	for _, trip := range t.Trips {
		if trip.Failed() || trip.Ending == HitUnseen {
			fmt.Fprintln(&text, trip)
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}
