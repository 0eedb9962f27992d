package snapshot_test

import (
	"context"
	"fmt"
	"os"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/compare"
	"github.com/depthwatch/depthwatch/snapshot/upkeep"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// Save the robot's state before a compaction, and check it against the live state afterwards.
func Example() {
	dir, err := os.MkdirTemp("", "state")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	options := snapshot.DefaultOptions()
	options.StateDir = dir
	store, err := snapshot.Open(options)
	if err != nil {
		panic(err)
	}
	defer store.Close()

	tracker := upkeep.NewTracker(store, nil)
	tracker.Report(depth.Report{Waypoint: "3"}, route.Position{}, nil)
	saved, err := store.Save(context.Background(), snapshot.Snapshot{Live: tracker.Live()})
	if err != nil {
		panic(err)
	}

	tracker.Report(depth.Report{Waypoint: "4"}, route.Position{}, nil)
	check := compare.WithLive(saved, tracker.Live())
	fmt.Println(check.Waypoint.Verdict, "from", check.Waypoint.Was.Text, "to", check.Waypoint.Now.Text)
	fmt.Println(check.Obstacles)
	// Output:
	// changed from 3 to 4
	// [ ] Obstacle status: unknown; cannot be checked: the sidecar has had no depth frame yet
}
