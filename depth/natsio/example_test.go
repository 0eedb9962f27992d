package natsio_test

import (
	"context"
	"fmt"
	"log"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/natsio"
)

// A robot's program publishes a frame to the sidecar's embedded server.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	sidecar, err := natsio.Host(natsio.Options{Listen: "127.0.0.1:0"}, "robot", "secret")
	check(err)
	defer sidecar.Close()
	source, err := sidecar.Open(depth.Calibration{})
	check(err)

	robot, err := natsio.Connect(natsio.Options{URL: sidecar.URL(), Token: "secret"}, "robot")
	check(err)
	defer robot.Close()
	check(robot.PublishFrame(&depth.Frame{
		Pix: make([]uint16, 848*480), Width: 848, Height: 480, Stride: 848,
		Unit: depth.Millimetre, Intrinsics: depth.Intrinsics{Fx: 425, Fy: 425, Cx: 424, Cy: 240},
	}))

	reading, err := source.Next(context.Background())
	check(err)
	fmt.Println(reading.Frame.Width, reading.Frame.Height, reading.Frame.Origin)
	// Output: 848 480 camera
}
