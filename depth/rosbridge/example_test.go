package rosbridge_test

import (
	"context"
	"fmt"
	"log"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/rosbridge"
)

func ExampleOpen() {
	options := rosbridge.DefaultOptions()
	options.Image, options.Pose = "/camera/depth/image_rect_raw", "/odom"
	source, err := rosbridge.Open("ws://robot.example:9090", options, depth.Calibration{})
	if err != nil {
		log.Panic(err)
	}
	defer source.Close()
	for {
		reading, err := source.Next(context.Background())
		if err != nil {
			log.Panic(err)
		}
		if reading.Frame != nil {
			fmt.Println("a frame of", reading.Frame.Width, "by", reading.Frame.Height)
		} else {
			fmt.Println("the robot is at", *reading.Report.Pose)
		}
	}
}
