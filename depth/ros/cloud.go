package ros

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/depthwatch/depthwatch/depth"
)

// PointCloud2 is sensor_msgs/PointCloud2. An organised one, which has a point for each pixel of a
// camera, is a depth image.
type PointCloud2 struct {
	Header      Header       `json:"header"`
	Height      uint32       `json:"height"`
	Width       uint32       `json:"width"`
	Fields      []PointField `json:"fields"`
	IsBigEndian bool         `json:"is_bigendian"`
	PointStep   uint32       `json:"point_step"`
	RowStep     uint32       `json:"row_step"`
	Data        Bytes        `json:"data"`

	depths []byte // the memory of Decode
}

// PointField is sensor_msgs/PointField.
type PointField struct {
	Name     string `json:"name"`
	Offset   uint32 `json:"offset"`
	Datatype uint8  `json:"datatype"`
}

// Values of [PointField.Datatype].
const (
	float32Field = 7
	float64Field = 8
)

func (m *PointCloud2) read(w wire) wire {
	w.header(&m.Header)
	m.Height, m.Width = w.uint32(), w.uint32()
	m.Fields = m.Fields[:0]
	for count := w.uint32(); count > 0 && !w.short; count-- {
		var field PointField
		w.string(&field.Name)
		field.Offset, field.Datatype = w.uint32(), w.uint8()
		w.uint32() // the count of values
		m.Fields = append(m.Fields, field)
	}
	m.IsBigEndian, m.PointStep, m.RowStep, m.Data = w.uint8() != 0, w.uint32(), w.uint32(), w.bytes()
	return w
}

// Head implements [Stamped].
func (m *PointCloud2) Head() Header { return m.Header }

// Check implements [Picture].
func (m *PointCloud2) Check() error {
	_, err := m.Projection()
	if errors.Is(err, ErrFewPoints) {
		return nil
	}
	return err
}

// Decode implements [Picture]. The intrinsics are recovered from the points. Those given are the
// stream's so far: they stay for as long as the points agree, so that rounding never looks like another lens.
func (m *PointCloud2) Decode(f *depth.Frame, in depth.Intrinsics, c depth.Calibration) error {
	points, err := m.points()
	if err != nil {
		return err
	}
	projection, err := points.project()
	switch {
	case errors.Is(err, ErrFewPoints) && (!in.IsZero() || !c.Intrinsics.IsZero()):
	case err != nil:
		return err
	case !agree(in, projection.Intrinsics):
		in = projection.Intrinsics
	}
	axis := 2
	if projection.AlongX {
		axis = 0
	}
	raw := depth.Raw{Width: points.width, Height: points.height, Encoding: points.encoding, BigEndian: m.IsBigEndian, Intrinsics: in}
	size := raw.Encoding.Size()
	m.depths = slices.Grow(m.depths[:0], size*raw.Width*raw.Height)
	for v := range raw.Height {
		for u, at := 0, v*points.rowStep+points.offsets[axis]; u < raw.Width; u, at = u+1, at+points.pointStep {
			m.depths = append(m.depths, m.Data[at:at+size]...)
		}
	}
	raw.Data = m.depths
	return c.Decode(f, raw)
}

// Projection recovers the camera that made an organised cloud.
func (m *PointCloud2) Projection() (Projection, error) {
	points, err := m.points()
	if err != nil {
		return Projection{}, err
	}
	return points.project()
}

// points is an organised cloud whose layout has been checked.
type points struct {
	data               []byte
	order              binary.ByteOrder
	encoding           depth.Encoding
	width, height      int
	pointStep, rowStep int    // bytes
	offsets            [3]int // of x, y and z in a point
}

func (m *PointCloud2) points() (points, error) {
	p := points{data: m.Data, order: binary.LittleEndian, width: int(m.Width), height: int(m.Height), pointStep: int(m.PointStep), rowStep: int(m.RowStep)}
	if m.IsBigEndian {
		p.order = binary.BigEndian
	}
	if p.width <= 1 || p.height <= 1 {
		return p, fmt.Errorf("%w: the PointCloud2 is unorganised; use the depth image, or have the driver keep the cloud ordered", depth.ErrNotDepth)
	}
	if err := depth.CheckSize(p.width, p.height); err != nil {
		return p, err
	}
	for axis, name := range []string{"x", "y", "z"} {
		i := slices.IndexFunc(m.Fields, func(f PointField) bool {
			return f.Name == name && (f.Datatype == float32Field || f.Datatype == float64Field)
		})
		if i < 0 || axis > 0 && m.Fields[i].encoding() != p.encoding {
			return p, fmt.Errorf("%w: the PointCloud2 has no floats x, y and z; use the depth image", depth.ErrNotDepth)
		}
		p.offsets[axis], p.encoding = int(m.Fields[i].Offset), m.Fields[i].encoding()
	}
	p.rowStep = max(p.rowStep, p.width*p.pointStep) // some drivers leave it zero
	if slices.Max(p.offsets[:])+p.encoding.Size() > p.pointStep || len(p.data) < (p.height-1)*p.rowStep+p.width*p.pointStep {
		return p, fmt.Errorf("%d bytes in points of %d do not fill a cloud of %dx%d", len(p.data), p.pointStep, p.width, p.height)
	}
	return p, nil
}

func (f PointField) encoding() depth.Encoding {
	if f.Datatype == float64Field {
		return depth.Float64
	}
	return depth.Float32
}

// at returns the point of pixel (u, v).
func (p *points) at(u, v int) (point [3]float64) {
	for axis, offset := range p.offsets {
		if field := p.data[v*p.rowStep+u*p.pointStep+offset:]; p.encoding == depth.Float64 {
			point[axis] = math.Float64frombits(p.order.Uint64(field))
		} else {
			point[axis] = float64(math.Float32frombits(p.order.Uint32(field)))
		}
	}
	return point
}
