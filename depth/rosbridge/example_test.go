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
	options.Image = "/camera/depth/image_rect_raw"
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
		} else if odom := reading.Report.Odom; odom != nil {
			fmt.Println("by odometry, the robot is at", *odom)
		}
	}
}
