package ros2_test

import (
	"context"
	"fmt"
	"log"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/ros2"
)

func ExampleOpen() {
	source, err := ros2.Open("", ros2.DefaultOptions(), depth.Calibration{})
	if err != nil {
		log.Panic(err)
	}
	defer source.Close()
	for {
		reading, err := source.Next(context.Background())
		if err != nil {
			log.Panic(err)
		}
		if f := reading.Frame; f != nil {
			fmt.Println("a frame of", f.Width, "by", f.Height, "from", f.Placement.Z, "m above the base")
		}
	}
}
