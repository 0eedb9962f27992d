package picture_test

import (
	"fmt"
	"log"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/picture"
)

func ExampleDraw() {
	camera := sim.NewCamera(640, 480, sim.Mount{Height: 0.6, Pitch: 15})
	frame := sim.NewRenderer(camera, 1).Render(sim.Room{}, depth.Pose{})

	summarizer, err := summarize.New(summarize.DefaultOptions())
	if err != nil {
		log.Fatal(err)
	}
	summary, err := summarizer.Frame(frame)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(picture.Draw(frame, summarizer.View(frame), summary).Bounds())
	// Output: (0,0)-(1160,590)
}
