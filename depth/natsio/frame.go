package natsio

import (
	"cmp"
	"fmt"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// decodeFrame fills f from either payload. Raw pixels are told by their size headers. The camera's
// intrinsics serve where the headers have none.
func decodeFrame(f *depth.Frame, message *nats.Msg, camera depth.Intrinsics, calibration depth.Calibration) error {
	headers := headerReader{header: message.Header}
	f.Origin = headers.origin()
	intrinsics := cmp.Or(headers.intrinsics(), camera)
	calibration.Unit = cmp.Or(calibration.Unit, headers.unit())
	if headers.err != nil {
		return headers.err
	}
	if headers.text(widthHeader) != "" || headers.text(heightHeader) != "" {
		raw, err := headers.pixels(message.Data)
		if err != nil {
			return err
		}
		raw.Intrinsics = intrinsics
		return calibration.Decode(f, raw)
	}
	var image ros.Image
	if err := ros.Unmarshal(ros.CDR, message.Data, &image); err != nil {
		return fmt.Errorf("a frame needs Width and Height headers, or must be a ROS 2 Image: %w", err)
	}
	return image.Decode(f, intrinsics, calibration)
}
