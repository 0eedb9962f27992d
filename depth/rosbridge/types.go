package rosbridge

import (
	"encoding/base64"

	"github.com/depthwatch/depthwatch/depth/internal/topics"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// telling are the fields by which messages are told apart, as rosbridge does not name their types.
type telling struct {
	Encoding     string   `json:"encoding"`
	Format       string   `json:"format"`
	PointStep    view     `json:"point_step"`
	Ranges       view     `json:"ranges"`
	Transforms   view     `json:"transforms"`
	Theta        view     `json:"theta"`
	Position     view     `json:"position"`
	Twist        view     `json:"twist"`
	ChildFrameID view     `json:"child_frame_id"`
	Pose         *telling `json:"pose"`
}

// typeName returns "" for a message of any other type.
func (t *telling) typeName() string {
	switch {
	case t.Encoding != "":
		return ros.ImageType
	case t.Format != "":
		return ros.CompressedImageType
	case t.PointStep != nil:
		return ros.PointCloud2Type
	case t.Ranges != nil:
		return ros.LaserScanType
	case t.Transforms != nil:
		return ros.TFMessageType
	case t.Theta != nil:
		return ros.Pose2DType
	case t.Position != nil:
		return ros.PoseType
	case t.Pose == nil:
		return ""
	case t.Pose.Position != nil:
		return ros.PoseStampedType
	case t.Twist != nil || t.ChildFrameID != nil:
		return ros.OdometryType
	}
	return ros.PoseWithCovarianceStampedType
}

// typed returns a published message as the readers of topics take it. Pixels that came in base64 are
// decoded into the memory of scratch.
func (m message) typed(scratch *[]byte) topics.Message {
	var fields telling
	_ = m.unmarshal(&fields) // a field of another type tells nothing
	return topics.Message{Topic: m.Topic, Type: fields.typeName(), Decode: func(into ros.Message) error { return m.decodeInto(into, scratch) }}
}

func (m message) decodeInto(into ros.Message, scratch *[]byte) error {
	// A picture is used again, and must not keep what this message leaves out.
	var data *ros.Bytes
	switch into := into.(type) {
	case *ros.Header:
		return m.unmarshal(&struct {
			Header *ros.Header `json:"header"`
		}{into})
	case *ros.Image:
		*into, data = ros.Image{}, &into.Data
	case *ros.CompressedImage:
		into.Header, into.Data, data = ros.Header{}, nil, &into.Data
	case *ros.PointCloud2:
		into.Header, into.Fields, into.Data, data = ros.Header{}, nil, nil, &into.Data
	}
	if err := m.unmarshal(into); err != nil || data == nil || m.longData == nil {
		return err
	}
	encoded, err := m.unquoteLongData()
	if err == nil {
		*scratch, err = base64.StdEncoding.AppendDecode((*scratch)[:0], encoded)
	}
	*data = *scratch
	return err
}
