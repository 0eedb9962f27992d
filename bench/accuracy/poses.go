package accuracy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/depthwatch/depthwatch/depth/sim"
)

// poseKind is a way in which a robot tells where it is.
type poseKind struct {
	name string
	sim.Poses
	framesLate int  // ticks by which the frames arrive after the poses of their moment
	onAxle     bool // the robot is oblong, and turns about an axle near its back
}

// The kinds of pose in the closed loop.
const (
	withOdometry = "odometry"
	withoutPoses = "none"
)

func poseKinds() []poseKind {
	odometry := sim.Poses{Odom: true, Drift: 1, Period: time.Second / 27}
	late, localised := odometry, odometry
	late.Delay = 200 * time.Millisecond
	localised.Map, localised.Travel, localised.Turn, localised.JumpEvery = true, 0.25, 0.2, 3*time.Second
	return []poseKind{
		{name: "exact", Poses: sim.Poses{Map: true, Tilt: true}},
		{name: withOdometry, Poses: odometry},
		{name: "late", Poses: late},
		{name: "late-frames", Poses: odometry, framesLate: 5},
		{name: "sparse", Poses: sim.Poses{Map: true, Travel: 0.25, Turn: 0.2}},
		{name: "jumping", Poses: sim.Poses{Map: true, JumpEvery: 3 * time.Second}},
		{name: "localised", Poses: localised},
		{name: "axle", Poses: odometry, onAxle: true},
		{name: withoutPoses},
	}
}

func (k poseKind) String() string { return k.name }

// choose returns the kinds that have the given names, or all of them for none.
func choose[Kind fmt.Stringer](what string, all []Kind, names []string) ([]Kind, error) {
	var known []string
	for _, kind := range all {
		known = append(known, kind.String())
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is no kind of %s: give %s", name, what, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(all, func(kind Kind) bool { return len(names) > 0 && !slices.Contains(names, kind.String()) }), nil
}
