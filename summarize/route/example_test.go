package route_test

import (
	"fmt"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/summarize/route"
)

func ExampleTracker() {
	tracker := route.NewTracker([]route.Stop{
		{ID: "1", Name: "lobby", Placed: true},
		{ID: "2", Name: "fossil hall", X: 4, Y: 3, Placed: true},
	}, route.DefaultOptions())

	if stop, ok := tracker.Report(depth.Report{Pose: &depth.Pose{}}); ok {
		fmt.Println("reached the", stop.Name)
	}
	at := tracker.Position()
	fmt.Printf("stop %s is %g m away, %g° to the left\n", at.Next, at.Distance.Value, at.Bearing.Value)
	// Output:
	// reached the lobby
	// stop 2 is 5 m away, 37° to the left
}
