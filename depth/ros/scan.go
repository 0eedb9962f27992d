package ros

import "github.com/depthwatch/depthwatch/depth"

// LaserScan is sensor_msgs/LaserScan.
type LaserScan struct {
	Header         Header `json:"header"`
	AngleMin       Number `json:"angle_min"`
	AngleIncrement Number `json:"angle_increment"`
	RangeMin       Number `json:"range_min"`
	RangeMax       Number `json:"range_max"`
	Ranges         Ranges `json:"ranges"`
}

func (m *LaserScan) read(w wire) wire {
	w.header(&m.Header)
	m.AngleMin = Number(w.float32())
	w.float32() // the last angle
	m.AngleIncrement = Number(w.float32())
	w.take(2 * 4) // the times between beams and between scans
	m.RangeMin, m.RangeMax = Number(w.float32()), Number(w.float32())
	m.Ranges = m.Ranges[:0]
	for count := w.uint32(); count > 0 && !w.short; count-- {
		m.Ranges = append(m.Ranges, w.float32())
	}
	return w
}

// Head implements [Stamped].
func (m *LaserScan) Head() Header { return m.Header }

// Decode copies the beams into s, reusing its memory, and validates it. It leaves s's time, origin,
// name and placement alone.
func (m *LaserScan) Decode(s *depth.Scan) error {
	s.Ranges = append(s.Ranges[:0], m.Ranges...)
	s.AngleMin, s.AngleStep = float64(m.AngleMin), float64(m.AngleIncrement)
	s.RangeMin, s.RangeMax = float64(m.RangeMin), float64(m.RangeMax)
	return s.Validate()
}
