package summarize_test

import (
	"fmt"
	"log"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
)

func Example() {
	// Any depth.Source gives frames. This one is rendered: a box in the way, and a person beside it.
	camera := sim.NewCamera(848, 480, sim.Mount{Height: 0.6, Pitch: 15})
	room := sim.Room{Things: []sim.Thing{sim.Box(1.2, 0, 0.4, 0.4, 0.5), sim.Column(1.75, 1.1, 0.4, 1.7)}}
	frame := sim.NewRenderer(camera, 1).Render(room, depth.Pose{})

	summarizer, err := summarize.New(summarize.DefaultOptions())
	if err != nil {
		log.Fatal(err)
	}
	summary, err := summarizer.Frame(frame)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Sentence)
	fmt.Println(summary.Decision)
	// Output:
	// Obstacle 1.2 m ahead, person-sized obstacle 2.0 m left. Floor assumed.
	// slow down
}
