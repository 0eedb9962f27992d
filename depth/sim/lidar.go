package sim

import (
	"iter"
	"math"
	"math/rand/v2"

	"github.com/depthwatch/depthwatch/depth"
)

// Lidar is a planar lidar that sees all round. The robot's own body is not in its way.
type Lidar struct {
	Mount              Mount
	Beams              int // a multiple of four
	MinRange, MaxRange float64
	Noise              float64 // standard deviation of a range, in metres
	Lost               float64 // share of the beams that give no reading
}

// NewLidar returns a lidar like an RPLIDAR A2, with a beam every half degree.
func NewLidar(mount Mount) Lidar {
	return Lidar{Mount: mount, Beams: 720, MinRange: 0.15, MaxRange: 12, Noise: 0.01, Lost: 0.01}
}

// Scanner casts the beams of one lidar. It is for one goroutine at a time.
type Scanner struct {
	lidar    Lidar
	random   *rand.Rand
	quarters [4]canvas // each one row of rays, counter-clockwise from straight behind
	scan     depth.Scan
}

// NewScanner returns a scanner whose noise follows from seed.
func NewScanner(lidar Lidar, seed uint64) *Scanner {
	step := 2 * math.Pi / float64(lidar.Beams)
	s := &Scanner{lidar: lidar, random: rand.New(rand.NewPCG(seed, 1)), scan: depth.Scan{
		AngleMin: step/2 - math.Pi, AngleStep: step, RangeMin: lidar.MinRange, RangeMax: lidar.MaxRange, Origin: depth.Simulator,
	}}
	for i := range s.quarters {
		s.quarters[i].aim(lidar.Beams/4, 1, func(u, _ float64) (x, y float64) { return math.Tan(math.Pi/4 - (u+0.5)*step), 0 })
	}
	return s
}

// Scan returns room as swept in an instant from pose, with new noise. The scan has no time, and is
// valid until the next call.
func (s *Scanner) Scan(room Room, pose depth.Pose) *depth.Scan {
	v := s.lidar.Mount.at(pose)
	s.scan.Ranges = s.scan.Ranges[:0]
	for i := range s.quarters {
		quarter := &s.quarters[i]
		sin, cos := math.Sincos((float64(i) - 1.5) * math.Pi / 2)
		quarter.cast(room, view{
			eye: v.eye, down: v.down,
			forward: v.forward.times(cos).minus(v.right.times(sin)), right: v.right.times(cos).plus(v.forward.times(sin)),
		})
		for j, ray := range quarter.rays {
			distance, shows := math.Hypot(1, float64(ray.x))/float64(quarter.inverse[j]), quarter.shows[j]
			switch {
			case s.random.Float64() < s.lidar.Lost, shows > Floor && room.Things[shows].Dark:
				distance = math.NaN()
			case distance < s.lidar.MinRange:
				distance = math.Inf(-1)
			case distance > s.lidar.MaxRange:
				distance = math.Inf(1)
			}
			s.scan.Ranges = append(s.scan.Ranges, float32(distance+s.lidar.Noise*s.random.NormFloat64()))
		}
	}
	return &s.scan
}

// Hits yields where the beams of the last scan met things, whatever the lidar made of them.
func (s *Scanner) Hits() iter.Seq[Hit] {
	return func(yield func(Hit) bool) {
		for i := range s.quarters {
			for j, shows := range s.quarters[i].shows {
				if shows > Floor && !yield(s.quarters[i].hit(j)) {
					return
				}
			}
		}
	}
}
