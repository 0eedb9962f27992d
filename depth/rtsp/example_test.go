package rtsp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/rtsp"
)

func ExampleOpen() {
	source, err := rtsp.Open("rtsp://camera.example:8554/depth", rtsp.DefaultOptions(), depth.Calibration{})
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
