package rosbridge

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// stamp is a time as ROS 1 or ROS 2 spells it.
type stamp struct {
	Secs    int64 `json:"secs"`
	Nsecs   int64 `json:"nsecs"`
	Sec     int64 `json:"sec"`
	Nanosec int64 `json:"nanosec"`
}

// An imageReader turns the image topic's messages into frames. It is for one goroutine at a time.
type imageReader struct {
	calibration depth.Calibration
	scene       depth.SceneCheck
	pixels      []byte
}

// read returns a message's image, valid until the next call, and the sender's time for it.
func (r *imageReader) read(m message) (ros.Picture, time.Time, error) {
	encoded, err := m.unquoteLongData()
	if err == nil {
		r.pixels, err = base64.StdEncoding.AppendDecode(r.pixels[:0], encoded)
	}
	var probe struct {
		Header struct {
			Stamp stamp `json:"stamp"`
		} `json:"header"`
		Encoding string `json:"encoding"`
		Format   string `json:"format"`
	}
	if err = cmp.Or(err, m.unmarshal(&probe)); err != nil {
		return nil, time.Time{}, fmt.Errorf("an image message is damaged: %w", err)
	}
	var picture ros.Picture
	var data *[]byte
	switch {
	case probe.Encoding != "":
		image := new(ros.Image)
		picture, data = image, &image.Data
	case probe.Format != "":
		image := new(ros.CompressedImage)
		picture, data = image, &image.Data
	default:
		return nil, time.Time{}, errors.New("rosbridge.image is not a topic of Image or CompressedImage")
	}
	if err := m.unmarshal(picture); err != nil {
		return nil, time.Time{}, fmt.Errorf("an image message is damaged: %w", err)
	}
	if len(r.pixels) > 0 {
		*data = r.pixels
	}
	s := probe.Header.Stamp
	return picture, time.Unix(s.Secs+s.Sec, s.Nsecs+s.Nanosec), nil
}

func (r *imageReader) decode(f *depth.Frame, picture ros.Picture, intrinsics depth.Intrinsics) error {
	if err := picture.Decode(f, intrinsics, r.calibration); err != nil {
		return err
	}
	return r.scene.Check(f)
}

// A lagMeter tells how much later than the connection's promptest frame another has come. It uses only
// the differences of the sender's stamps, so that clock may be set to any year.
type lagMeter struct {
	stamp, arrived time.Time // of the previous frame
	lag            time.Duration
}

func (l *lagMeter) add(stamp, arrived time.Time) time.Duration {
	if l.arrived.IsZero() || !stamp.After(l.stamp) { // a clock that stands still or was set back tells nothing
		l.lag = 0
	} else {
		l.lag = max(0, l.lag+arrived.Sub(l.arrived)-stamp.Sub(l.stamp))
	}
	l.stamp, l.arrived = stamp, arrived
	return l.lag
}
