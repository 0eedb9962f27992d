package depth_test

import (
	"context"
	"fmt"
	"log"

	"github.com/depthwatch/depthwatch/depth"
)

// A driver's buffer becomes a frame, which turns pixels into points.
func ExampleCalibration_Decode() {
	camera := depth.Calibration{Intrinsics: depth.Intrinsics{Fx: 2, Fy: 2, Cx: 1, Cy: 1}}
	buffer := depth.Bytes([]uint16{1500, 0, 1510, 1520})

	var frame depth.Frame
	if err := camera.Decode(&frame, depth.Raw{Data: buffer, Width: 2, Height: 2}); err != nil {
		log.Fatal(err)
	}
	z := float64(frame.Row(0)[0]) * frame.Unit
	x, y := frame.Intrinsics.Ray(0, 0)
	fmt.Println(x*z, y*z, z)
	// Output: -0.75 -0.75 1.5
}

// A slow reader gets the present, not a backlog.
func ExampleMailbox() {
	mailbox := depth.NewMailbox()
	for _, name := range []string{"first", "second", "third"} {
		mailbox.PutFrame(func(f *depth.Frame) error {
			f.Name = name
			return f.Resize(640, 480)
		})
	}
	reading, err := mailbox.Next(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reading.Frame.Name, "after dropping", mailbox.Health().Dropped)
	// Output: third after dropping 2
}

func ExampleParseReport() {
	report, err := depth.ParseReport([]byte(`{"waypoint": 3, "progress": 0.6}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Waypoint, *report.Progress)
	// Output: 3 0.6
}

func ExampleDecimal() {
	unit := float32(0.001)
	fmt.Println(float64(unit), depth.Decimal(unit))
	// Output: 0.0010000000474974513 0.001
}

func ExampleIntrinsics_Rounded() {
	typed, recorded := depth.Intrinsics{Fx: 383.83}, depth.Intrinsics{Fx: 383.8299865722656}
	fmt.Println(typed == recorded, typed.Rounded() == recorded.Rounded())
	// Output: false true
}
