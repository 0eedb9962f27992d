package natsio

import (
	"cmp"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// A payload is what a message on a sensor's subject holds: a frame or a scan. It reuses its memory.
type payload struct {
	frame  depth.Frame
	scan   depth.Scan
	isScan bool
	stamp  time.Time // on the sender's clock; zero for none
	sender string    // whatever the message says about which sensor it is from
}

// decode reads any of the four forms. Raw pixels and raw ranges are told by their headers. The camera's
// intrinsics serve where the headers have none. It may keep the message's data, and leave other memory in its place.
func (p *payload) decode(message *nats.Msg, camera depth.Intrinsics, calibration depth.Calibration) error {
	headers := headerReader{header: message.Header}
	origin, placement := headers.origin(), headers.placement()
	intrinsics := cmp.Or(headers.intrinsics(), camera)
	calibration.Unit = cmp.Or(calibration.Unit, headers.unit())
	*p = payload{
		frame: depth.Frame{Pix: p.frame.Pix, Origin: origin, Placement: placement},
		scan:  depth.Scan{Ranges: p.scan.Ranges, Origin: origin, Placement: placement},
		stamp: headers.time(), sender: headers.text(senderHeader),
	}
	switch {
	case headers.err != nil:
		return headers.err
	case headers.text(widthHeader) != "" || headers.text(heightHeader) != "":
		raw, err := headers.pixels(message.Data)
		if err != nil {
			return err
		}
		if raw.Intrinsics = intrinsics; raw.Encoding == depth.Uint16 && cmp.Or(raw.Step, 2*raw.Width) == 2*raw.Width {
			message.Data = p.frame.Adopt(message.Data)
		}
		return calibration.Decode(&p.frame, raw)
	case headers.text(anglesHeader) != "":
		p.isScan = true
		return headers.ranges(&p.scan, message.Data)
	}

	var image ros.Image
	err := ros.Unmarshal(ros.CDR, message.Data, &image)
	if err == nil {
		p.takeHeader(image.Header)
		return image.Decode(&p.frame, intrinsics, calibration)
	}
	if scan := (ros.LaserScan{}); ros.Unmarshal(ros.CDR, message.Data, &scan) == nil && scan.Decode(&p.scan) == nil {
		p.isScan = true
		p.takeHeader(scan.Header)
		return nil
	}
	return fmt.Errorf("a frame needs Width and Height headers and a scan an Angles header, or it must be a ROS 2 Image or LaserScan: %w", err)
}

func (p *payload) takeHeader(header ros.Header) {
	p.stamp, p.sender = cmp.Or(p.stamp, header.Stamp), p.sender+header.FrameID
}
