package summarize

import (
	"encoding/base64"
	"math"

	"github.com/depthwatch/depthwatch/summarize/internal/clearance"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// Vicinity is the metres around the robot within which a change is worth telling, wherever it is.
const Vicinity = 3.0

// Outlook is what it takes to compare two summaries that were made in different places: how far the
// floor was free all round, and how well the robot's motion between the two is known.
type Outlook struct {
	Rays Rays `json:"rays"`
	// Reckoned is the base's pose by the robot's own steps, from where the summarizer began. It drifts and never jumps.
	Reckoned Pose `json:"reckoned"`
	// Reporting is the best frame in which the robot is reporting poses, or [Estimated] if it is in none.
	Reporting PoseFrame `json:"reporting"`
	// Turning says that the robot is turning, so that what is ahead is not where it is going.
	Turning bool `json:"turning,omitzero"`
	// These add up since the summarizer began: the metres and radians of the robot's motion, the metres of
	// that which it did not report, and the metres by which relocalisations have moved its surroundings.
	Driven float64 `json:"driven,omitzero"`
	Turned float64 `json:"turned,omitzero"`
	Doubt  float64 `json:"doubt,omitzero"`
	Jumped float64 `json:"jumped,omitzero"`

	Front        float64 `json:"front"` // how far the front edge is ahead of the base
	SlowDistance float64 `json:"slow_distance"`
}

// Rays go out from the robot's base, evenly spaced and counter-clockwise from straight behind.
type Rays [geom.Sectors]Ray

// Ray is how far the floor is free in one direction, and whether a solid thing is seen to end it.
type Ray uint8

const (
	rayHit     Ray = 0x80
	rayUnit        = 0.05 // metres
	longestRay     = float64(rayHit-1) * rayUnit
)

// Free returns the ray's length in metres.
func (r Ray) Free() float64 { return float64(r&^rayHit) * rayUnit }

// Hits reports whether the ray ends at a solid thing, and not where the view does.
func (r Ray) Hits() bool { return r&rayHit != 0 }

// RayAngle is the radians from one ray to the next.
const RayAngle = geom.SectorAngle

// Bearing returns that of ray i, in radians to the left.
func (*Rays) Bearing(i int) float64 { return float64(i-geom.Ahead) * RayAngle }

// Towards returns the ray that is nearest to a bearing in radians.
func (r *Rays) Towards(bearing float64) Ray {
	return r[geom.SectorOf(math.Remainder(bearing, 2*math.Pi)/RayAngle)]
}

// MarshalText gives a byte for each ray, in base64.
func (r Rays) MarshalText() ([]byte, error) {
	var raw [len(r)]byte
	for i, ray := range r {
		raw[i] = byte(ray)
	}
	return base64.StdEncoding.AppendEncode(nil, raw[:]), nil
}

// UnmarshalText never fails, so that no snapshot is lost over it. Rays that cannot be read show no floor.
func (r *Rays) UnmarshalText(text []byte) error {
	*r = Rays{}
	if raw, err := base64.StdEncoding.AppendDecode(nil, text); err == nil && len(raw) == len(r) {
		for i, ray := range raw {
			r[i] = Ray(ray)
		}
	}
	return nil
}

// Outlook returns that of the latest summary. It takes about as long as a frame, so it is for when a state is asked for.
func (s *Summarizer) Outlook() Outlook {
	const lately, turning = 0.3, 0.1 // seconds, and radians in that time
	r, l := &s.history.reckoning, &s.history.localisation
	o := Outlook{
		Reckoned:  Pose{centimetres(s.base.At.X), centimetres(s.base.At.Y), rounded(s.base.Heading.Angle(), 1000), Estimated},
		Reporting: l.reporting(r.driven),
		Turning:   math.Abs(s.poses.At(s.clock.now-lately).Heading.Cross(s.base.Heading)) > turning,
		Driven:    centimetres(r.driven), Turned: centimetres(r.turned), Doubt: centimetres(r.doubt), Jumped: centimetres(l.jumped),
		Front: s.robot.Front, SlowDistance: s.options.SlowDistance,
	}
	observations := make([]*sense.Observation, 0, 1+MaxSensors)
	for _, from := range s.sensors {
		if from.isCurrent(s.clock.now) {
			observations = append(observations, from.Observation())
		}
	}
	for sector := 0; sector < len(o.Rays) && len(observations) > 0; sector++ {
		o.Rays[sector] = s.castRay(sector, observations)
	}
	return o
}

// castRay follows the floor that was lately seen, up to the sector's nearest mark.
func (s *Summarizer) castRay(sector int, observations []*sense.Observation) Ray {
	const foot = 0.4 // metres of unseen floor before a thing
	nearest := &s.survey.Nearest[sector]
	free, inView := s.survey.Sight(sector, min(nearest.Range, longestRay), observations, func(layer int) bool { return s.sensors[layer].isCurrent(s.clock.now) })
	// A thing that is in view needs no floor at its foot: the rays reached it.
	if nearest.Range < longestRay && s.stands(nearest.Mark) && (nearest.Range < free+foot || nearest.Mark.Fresh && inView) {
		return Ray(nearest.Range/rayUnit+0.5) | rayHit
	}
	return Ray(free / rayUnit)
}

// stands reports whether a mark is of something solid that was lately seen, and that any sensor which
// finds floor at its place would have had to see.
func (s *Summarizer) stands(m *grid.Mark) bool {
	const hanging = 0.5 // metres above the floor: the floor is seen under a table, and its top only from some places
	if m.Kind != sense.Solid || m.Faint || m.Steep || s.clock.now-m.Seen >= clearance.StaleAge {
		return false
	}
	standing := m.Bottom <= hanging
	for _, from := range s.sensors {
		if from.lidar != nil {
			if _, plane := from.Heights(m.Local); plane < float64(m.Bottom) || plane > float64(m.Top)+grid.CellSize {
				return false
			}
			standing = true
		}
	}
	return standing
}
