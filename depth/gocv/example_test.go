package gocv_test

import (
	"context"
	"fmt"
	"log"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/gocv"
)

func ExampleOpen() {
	calibration := depth.Calibration{Intrinsics: depth.Intrinsics{Fx: 425, Fy: 425, Cx: 424, Cy: 240}}
	source, err := gocv.Open("/dev/video0", gocv.DefaultOptions(), calibration)
	if err != nil {
		log.Panic(err)
	}
	defer source.Close()
	for {
		reading, err := source.Next(context.Background())
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(reading.Frame.Width, reading.Frame.Height)
	}
}
