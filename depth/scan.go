package depth

import (
	"fmt"
	"math"
	"time"
)

// MaxBeams is the most beams of one scan, well above any planar lidar's.
const MaxBeams = 1 << 14

// Scan is one sweep of a planar lidar, as in ROS's LaserScan.
type Scan struct {
	// Ranges holds a distance in metres for each beam. As in REP 117, -Inf is too near to measure,
	// +Inf is nothing within range, and NaN is no reading. So is whatever lies outside the limits.
	Ranges []float32
	// Beam i points AngleMin + i*AngleStep radians counter-clockwise from the sensor's x axis.
	AngleMin, AngleStep float64
	RangeMin, RangeMax  float64 // metres

	Time      time.Time     // of its capture, on the same clock as [Frame.Time]
	Lag       time.Duration // from Time to its arrival, for a live source
	Origin    Origin
	Sensor    string    // its name under `sensors`
	Placement Placement // zero unless the source says where the lidar sits
}

// CopyFrom makes s an independent copy of other, reusing s's memory.
func (s *Scan) CopyFrom(other *Scan) {
	ranges := s.Ranges[:0]
	ranges = append(ranges, other.Ranges...)
	*s = *other
	s.Ranges = ranges
}

// Validate reports whether s has beams, and possible angles and limits.
func (s *Scan) Validate() error {
	const fullTurn = 2.1 * math.Pi // some lidars overlap a little
	switch beams := len(s.Ranges); {
	case beams < 2 || beams > MaxBeams:
		return fmt.Errorf("a scan of %d beams is refused: the limits are 2 to %d", beams, MaxBeams)
	case !(math.Abs(s.AngleMin) <= fullTurn && s.AngleStep != 0 && math.Abs(s.AngleStep)*float64(beams-1) <= fullTurn):
		return fmt.Errorf("%d beams from %g in steps of %g are not one sweep: give the angles in radians", beams, s.AngleMin, s.AngleStep)
	case !(s.RangeMin >= 0 && s.RangeMax > s.RangeMin):
		return fmt.Errorf("a scan's range of %g to %g m is impossible", s.RangeMin, s.RangeMax)
	}
	return nil
}
