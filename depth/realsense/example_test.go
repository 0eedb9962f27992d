package realsense_test

import (
	"context"
	"fmt"
	"log"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/realsense"
)

func ExampleOpen() {
	source, err := realsense.Open("", realsense.Options{Width: 848, Height: 480, FPS: 30}, depth.Calibration{})
	if err != nil {
		log.Panic(err)
	}
	defer source.Close()
	for {
		reading, err := source.Next(context.Background())
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(reading.Frame.Width, reading.Frame.Height, reading.Frame.Intrinsics.Fx)
	}
}
