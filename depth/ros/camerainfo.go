package ros

import (
	"errors"
	"path"

	"github.com/depthwatch/depthwatch/depth"
)

// CameraInfo is sensor_msgs/CameraInfo. ROS 1 spells D, K and P in capitals, which the JSON and CBOR
// decoders match too.
type CameraInfo struct {
	Header          Header           `json:"header"`
	Height          uint32           `json:"height"`
	Width           uint32           `json:"width"`
	DistortionModel string           `json:"distortion_model"`
	D               Floats           `json:"d"`
	K               Floats           `json:"k"` // 3x3, of the image as the sensor saw it
	P               Floats           `json:"p"` // 3x4, of the rectified image
	BinningX        uint32           `json:"binning_x"`
	BinningY        uint32           `json:"binning_y"`
	ROI             RegionOfInterest `json:"roi"`
}

// RegionOfInterest is sensor_msgs/RegionOfInterest: the part of the calibrated image that is sent.
type RegionOfInterest struct {
	XOffset uint32 `json:"x_offset"`
	YOffset uint32 `json:"y_offset"`
	Height  uint32 `json:"height"`
	Width   uint32 `json:"width"`
}

func (m *CameraInfo) read(w wire) wire {
	w.header(&m.Header)
	m.Height, m.Width = w.uint32(), w.uint32()
	w.string(&m.DistortionModel)
	m.D = w.floats(m.D, int(w.uint32()))
	m.K = w.floats(m.K, 9)
	w.take(9 * 8) // R
	m.P = w.floats(m.P, 12)
	m.BinningX, m.BinningY = w.uint32(), w.uint32()
	m.ROI = RegionOfInterest{XOffset: w.uint32(), YOffset: w.uint32(), Height: w.uint32(), Width: w.uint32()}
	return w
}

// Intrinsics returns the calibration of the images on a topic, after any binning and cropping. By
// ROS's convention a topic such as image_rect is already rectified, so P holds for it and no
// distortion. Give "" where the topic is unknown.
func (m *CameraInfo) Intrinsics(imageTopic string) (depth.Intrinsics, error) {
	in := depth.Intrinsics{Width: int(m.Width), Height: int(m.Height)}
	switch rectified := IsRectified(imageTopic); {
	case rectified && len(m.P) == 12 && m.P[0] > 0:
		in.Fx, in.Fy, in.Cx, in.Cy = m.P[0], m.P[5], m.P[2], m.P[6]
	case len(m.K) == 9 && m.K[0] > 0:
		in.Fx, in.Fy, in.Cx, in.Cy = m.K[0], m.K[4], m.K[2], m.K[5]
		if rectified {
			break
		}
		var err error
		if in.Distortion, err = depth.NewDistortion(m.DistortionModel, m.D); err != nil {
			return depth.Intrinsics{}, err
		}
	default:
		return depth.Intrinsics{}, errors.New("the CameraInfo is that of an uncalibrated camera: give --intrinsics or --camera")
	}
	if m.ROI.Width != 0 && m.ROI.Height != 0 {
		in.Width, in.Height = int(m.ROI.Width), int(m.ROI.Height)
		in.Cx, in.Cy = in.Cx-float64(m.ROI.XOffset), in.Cy-float64(m.ROI.YOffset)
	}
	x, y := max(m.BinningX, 1), max(m.BinningY, 1)
	in.Width, in.Fx, in.Cx = in.Width/int(x), in.Fx/float64(x), in.Cx/float64(x)
	in.Height, in.Fy, in.Cy = in.Height/int(y), in.Fy/float64(y), in.Cy/float64(y)
	return in, nil
}

// IsRectified reports whether an image topic is named as a rectified one.
func IsRectified(topic string) bool { return depth.NamedRectified(path.Base(BaseTopic(topic))) }

// BaseTopic returns an image topic without the suffix of a compressing transport.
func BaseTopic(topic string) string {
	switch path.Base(topic) {
	case "compressed", "compressedDepth", "zstd", "zlib":
		return path.Dir(topic)
	}
	return topic
}
