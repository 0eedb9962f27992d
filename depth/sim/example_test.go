package sim_test

import (
	"fmt"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
)

func Example() {
	room := sim.Room{Things: append(sim.Walls(-1, -2, 7, 2), sim.Box(1.5, 0, 0.4, 0.5, 1))}
	camera := sim.NewCamera(848, 480, sim.Mount{Height: 0.6})

	frame := sim.NewRenderer(camera, 1).Render(room, depth.Pose{})
	free, _ := room.Free(depth.Pose{}, sim.Body{Width: 0.6, Height: 1.5})

	fmt.Printf("the middle pixel reads %.1f m, and %.1f m are free\n", float64(frame.Row(240)[424])*frame.Unit, free)
	// Output: the middle pixel reads 1.5 m, and 1.5 m are free
}
