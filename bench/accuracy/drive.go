package accuracy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

// The robot of the closed loop is round, and turns on the spot.
const (
	patience  = 45 * time.Second
	fastSpeed = 0.6 // metres a second
	slowSpeed = 0.3
	turnRate  = 45.0 // degrees a second

	throughPercent = 97 // of the rooms that have a way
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
	Kind    string     `json:"kind"`
	Poses   string     `json:"poses"`
	HasWay  bool       `json:"has_way"`
	Ending  Ending     `json:"ending"`
	Seconds float64    `json:"seconds"`
	Pose    depth.Pose `json:"pose"` // of the front edge
	// Hit describes what was hit, from where the robot then stood.
	Hit string `json:"hit,omitzero"`
	// Setting describes the camera, and Sentence is the last that the robot was told.
	Setting  string `json:"setting"`
	Sentence string `json:"sentence"`
}

// Failed reports whether the robot hit what it saw, or did not get through a room that has a way.
func (t Trip) Failed() bool { return t.Ending == HitSeen || t.HasWay && t.Ending != GotPast }

// String returns the trip on one line, beginning with the flags that show it.
func (t Trip) String() string {
	ending := string(t.Ending)
	if t.Hit != "" {
		ending += " (" + t.Hit + ")"
	}
	return fmt.Sprintf("--poses %s --show %d: %s, %s after %.1f s at %.2f,%.2f. %s. %s",
		t.Poses, t.Room, t.Kind, ending, t.Seconds, t.Pose.X, t.Pose.Y, t.Setting, t.Sentence)
}

// Drive has a robot follow the steer point and the decision, and nothing else, until it is past
// everything, hits something or runs out of time. It reports the named kind of pose, and calls watch
// with each frame and the true pose of its front.
func (c *Course) Drive(renderer *sim.Renderer, poses string, watch func(depth.Pose, *Trial) error) (Trip, error) {
	kinds, err := choose("pose for the rooms (--only frames leaves them out)", loopPoseKinds(), []string{poses})
	if err != nil {
		return Trip{}, err
	}
	summarizer, err := summarize.New(c.Options)
	if err != nil {
		return Trip{}, err
	}
	renderer.Reset(c.Camera, c.Noise)
	body, w, reporter := c.body(), newWorld(c.Room, c.Walkers), sim.NewReporter(kinds[0].Poses, c.Noise)
	trip, room := Trip{Room: c.Index, Kind: c.Kind, Poses: poses, HasWay: c.hasWay()}, w.room()
	// Someone counts as seen only near where they were then.
	const strayed = 0.5 // metres
	base, seen := body.BaseAt(trip.Pose), make([]*sim.Thing, len(room.Things))
	for number := 1; trip.Ending == ""; number++ {
		frame := renderer.Render(room, trip.Pose)
		frame.Time = timeOf(number)
		for i, pixels := range coverage(renderer, c.Camera, len(seen)).things {
			if pixels >= minThingPixels {
				seen[w.whole(i)] = &room.Things[w.whole(i)]
			}
		}
		for _, report := range reporter.Move(frame.Time, base) {
			summarizer.Report(report)
		}
		summary, err := summarizer.Frame(frame)
		if err != nil {
			return Trip{}, err
		}
		if err := watch(trip.Pose, &Trial{Frame: frame, Summary: summary, Summarizer: summarizer}); err != nil {
			return Trip{}, err
		}
		base = obey(base, summary)
		trip.Pose = body.FrontAt(base)
		elapsed := time.Duration(number) * tick
		trip.Seconds, trip.Setting, trip.Sentence = elapsed.Seconds(), c.Describe(summary.Floor), summary.Sentence.String()
		switch hit := touched(room, trip.Pose, body); {
		case hit >= 0:
			trip.Ending, trip.Hit = HitUnseen, room.Things[hit].SeenFrom(trip.Pose).String()
			if then, now := seen[w.whole(hit)], room.Things[w.whole(hit)]; then != nil && math.Hypot(then.X-now.X, then.Y-now.Y) < strayed {
				trip.Ending = HitSeen
			}
		case c.isPast(trip.Pose):
			trip.Ending = GotPast
		case elapsed >= patience:
			trip.Ending = Stuck
		}
		w.advance(trip.Pose, body)
		room = w.room()
	}
	return trip, nil
}

// loopPoseKinds leaves out those that need another robot, or the future.
func loopPoseKinds() []poseKind {
	return slices.DeleteFunc(poseKinds(), func(k poseKind) bool { return k.onAxle || k.framesLate > 0 })
}

// obey returns the pose of the base after one tick of doing as advised. The robot turns towards the
// steer point, and eases off the farther that lies to the side.
func obey(base depth.Pose, advice *summarize.Summary) depth.Pose {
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
	return roll(base, speed, turn)
}

// RoomPoses returns the kinds of pose with which the plan's rooms are driven.
func (plan Plan) RoomPoses() []string {
	if len(plan.Poses) > 0 {
		return plan.Poses
	}
	return []string{withOdometry, withoutPoses}
}

// Drive drives through the plan's rooms, on every core. From any goroutine, it calls done with each
// trip, its last frame and the number of trips.
func Drive(ctx context.Context, plan Plan, done func(trip Trip, last *Trial, total int) error) (Trips, error) {
	var due Trips
	for _, poses := range plan.RoomPoses() {
		rooms := plan.Rooms
		if len(plan.Poses) == 0 && poses == withoutPoses {
			rooms /= 5
		}
		for room := range rooms {
			due = append(due, Trip{Room: room, Poses: poses})
		}
	}
	return inParallel(ctx, len(due), func(renderer *sim.Renderer, i int) (Trip, error) {
		var last *Trial
		trip, err := NewCourse(plan.Seed, due[i].Room).Drive(renderer, due[i].Poses, func(_ depth.Pose, trial *Trial) error {
			last = trial
			return ctx.Err()
		})
		if err != nil {
			return Trip{}, err
		}
		return trip, done(trip, last, len(due))
	})
}

// Trips is the outcome of [Drive], in the order of their kinds of pose.
type Trips []Trip

func (trips Trips) those(holds func(Trip) bool) Trips {
	return slices.DeleteFunc(slices.Clone(trips), func(t Trip) bool { return !holds(t) })
}

func (trips Trips) ended(ending Ending) int {
	return len(trips.those(func(t Trip) bool { return t.Ending == ending }))
}

func (trips Trips) withAWay() Trips { return trips.those(func(t Trip) bool { return t.HasWay }) }

func (trips Trips) byPoses() (groups []Trips) {
	for len(trips) > 0 {
		group := trips.those(func(t Trip) bool { return t.Poses == trips[0].Poses })
		groups, trips = append(groups, group), trips.those(func(t Trip) bool { return t.Poses != trips[0].Poses })
	}
	return groups
}

// Check returns an error that names each missed target.
func (trips Trips) Check() error {
	var missed []string
	for _, group := range trips.byPoses() {
		poses, open := group[0].Poses, group.withAWay()
		if hits := group.ended(HitSeen); hits > 0 {
			missed = append(missed, fmt.Sprintf("%d hits on what was seen (poses: %s)", hits, poses))
		}
		if through := open.ended(GotPast); 100*through < throughPercent*len(open) {
			missed = append(missed, fmt.Sprintf("through only %d of %d rooms that have a way (poses: %s)", through, len(open), poses))
		}
		if boxes := group.those(func(t Trip) bool { return t.Kind == loneBox && t.Ending != GotPast }); len(boxes) > 0 && poses != withoutPoses {
			missed = append(missed, fmt.Sprintf("%d lone boxes not passed (poses: %s)", len(boxes), poses))
		}
	}
	if missed == nil {
		return nil
	}
	return errors.New(strings.Join(missed, ", "))
}

// WriteText writes how the trips of each kind ended, and up to a number of the bad ones for each ending.
func (trips Trips) WriteText(w io.Writer, failures int) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "POSES\tROOM\tROOMS\tWITH A WAY\tGOT THROUGH\tHIT, SEEN\tHIT, NEVER SEEN")
	write := func(poses, kind string, some Trips) {
		if open := some.withAWay(); len(some) > 0 {
			fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d (%.1f%%)\t%d\t%d\n", poses, kind, len(some), len(open),
				open.ended(GotPast), 100*float64(open.ended(GotPast))/float64(max(len(open), 1)), some.ended(HitSeen), some.ended(HitUnseen))
		}
	}
	for _, group := range trips.byPoses() {
		for _, kind := range courseKinds() {
			write(group[0].Poses, kind.name, group.those(func(t Trip) bool { return t.Kind == kind.name }))
		}
		write(group[0].Poses, "all", group)
	}
	fmt.Fprintf(table, "\nTargets: nothing seen is hit, %d%% of the rooms that have a way are got through, and with poses every lone box is passed.\n", throughPercent)
	for _, ending := range []Ending{HitSeen, HitUnseen, Stuck} {
		bad := trips.those(func(t Trip) bool { return t.Ending == ending && (t.HasWay || ending != Stuck) })
		for _, trip := range bad[:min(failures, len(bad))] {
			fmt.Fprintln(table, trip)
		}
	}
	return table.Flush()
}
