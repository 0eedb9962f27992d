package summarize

import (
	"math"
	"slices"
	"time"

	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/scene"
	"github.com/depthwatch/depthwatch/summarize/internal/track"
)

// The public names of what the internal packages number.
var (
	limits = [...]Limit{
		scene.AtRange: UntilRange, scene.AtObstacle: UntilObstacle, scene.AtDrop: UntilDrop,
		scene.AtVoid: UntilUnknown, scene.AtSight: UntilUnknown,
	}
	types = [...]Type{
		scene.Object: Object, scene.Wall: Wall, scene.Low: Low, scene.Overhang: Overhang,
		scene.Drop: Drop, scene.Unknown: Unknown,
	}
	motions      = [...]Motion{track.Approaching: Approaching, track.Moving: Moving}
	floorSources = [...]FloorSource{floor.None: FloorNone, floor.Mount: FloorMount, floor.Fitted: FloorFitted}
)

// describe fills in the summary from the scene and its tracks.
func (s *Summarizer) describe(estimate floor.Estimate) {
	summary, way := &s.summary, s.tracker.Way
	summary.Route = s.Position()
	summary.Ahead = Ahead{Free: centimetres(way.Free), Until: limits[way.Until], Blind: centimetres(way.Blind)}
	summary.Floor = Floor{Source: floorSources[estimate.Source]}
	if estimate.Source != floor.None {
		height, pitch, roll := estimate.Pose()
		summary.Floor.Height, summary.Floor.Pitch, summary.Floor.Roll = centimetres(height), tenths(pitch), tenths(roll)
	}
	blocker := s.listObstacles()
	s.adviser.advise(summary, s.scene, s.tracker)
	s.narrator.narrate(summary, blocker, s.scene, s.tracker)
}

// withhold replaces a summary of a frame that says nothing about the present.
func (s *Summarizer) withhold() {
	summary := &s.summary
	summary.Ahead, summary.Decision = Ahead{Until: UntilUnknown}, Stop
	summary.Obstacles, summary.Gaps, summary.Steer = summary.Obstacles[:0], summary.Gaps[:0], Steer{}
	summary.Sentence = append(appendPosition(summary.Sentence[:0], summary.Route), "Camera frozen, the way ahead is unknown."...)
}

// listObstacles lists the nearest tracks, and returns the obstacle that ends the way, if one does.
func (s *Summarizer) listObstacles() (blocker Obstacle) {
	list := s.summary.Obstacles[:0]
	for i := range s.tracker.Tracks {
		t := &s.tracker.Tracks[i]
		if !t.Present() || t.Missed > 0 && !t.InTheWay && (t.Age >= track.Stale || t.Nearest.X <= 0) {
			continue
		}
		distance := centimetres(t.Nearest.Range())
		if !t.EndsWay && len(list) == MaxObstacles && distance >= list[MaxObstacles-1].Distance {
			continue
		}
		obstacle := obstacleOf(t)
		if t.EndsWay {
			blocker = obstacle
		}
		if len(list) == MaxObstacles {
			last := MaxObstacles - 1
			if list[last].ID == blocker.ID {
				last--
			}
			if !t.EndsWay && distance >= list[last].Distance {
				continue
			}
			list = slices.Delete(list, last, last+1)
		}
		at := len(list)
		for at > 0 && list[at-1].Distance > distance {
			at--
		}
		list = slices.Insert(list, at, obstacle)
	}
	s.summary.Obstacles = list
	return blocker
}

func obstacleOf(t *track.Track) Obstacle {
	const thinnest = 0.03 // metres: cells cannot tell less
	o := Obstacle{
		ID:        t.ID,
		Direction: Right,
		Distance:  centimetres(t.Nearest.Range()),
		Bearing:   rounded(math.Atan2(t.Nearest.Y, t.Nearest.X)*180/math.Pi, 1),
		Width:     centimetres(t.Right.To(t.Left) + thinnest),
		Height:    centimetres(t.Height),
		Type:      types[t.Shape],
		Motion:    motions[t.Motion],
	}
	if t.InTheWay {
		o.Direction = InTheWay
	} else if t.Nearest.Y > 0 {
		o.Direction = Left
	}
	if t.Remembered {
		o.Remembered, o.Age = true, max(tenths(t.Age.Seconds()), 0.1)
	}
	if t.Age >= track.Stale {
		o.Type = Unknown
	}
	return o
}

// settled is the number of frames after which a thing is no longer taken for noise.
const settled = 3

// noteEvents tells of the obstacles that have come to matter, and of those told that have gone.
// One in the way matters at once; one beside it, when it is near and has lasted a few frames.
func (s *Summarizer) noteEvents() {
	const reach, ofAPart = 3.0, 10 // metres, frames
	s.noteCleared(s.summary.Timestamp)
	for i := range s.tracker.Tracks {
		t := &s.tracker.Tracks[i]
		if t.Announced || t.Missed > 0 {
			continue
		}
		distance := t.Nearest.Range()
		near := distance < s.options.SlowDistance
		if t.Notable++; !near && (!t.InTheWay || distance >= reach) {
			t.Notable = 0
		}
		if t.EndsWay && near || t.Notable >= ofAPart || t.Notable >= settled && !t.Parted {
			t.Announced = true
			s.events = append(s.events, Event{Time: s.summary.Timestamp, Kind: Appeared, Obstacle: obstacleOf(t)})
		}
	}
}

func (s *Summarizer) noteCleared(when time.Time) {
	for i := range s.tracker.Ended {
		if t := &s.tracker.Ended[i]; t.Announced {
			s.events = append(s.events, Event{Time: when, Kind: Cleared, Obstacle: obstacleOf(t)})
		}
	}
}

func centimetres(metres float64) float64 { return rounded(metres, 100) }

func tenths(x float64) float64 { return rounded(x, 10) }

// rounded goes through an integer, so that it never gives a negative zero.
func rounded(x, steps float64) float64 { return float64(int(x*steps+math.Copysign(0.5, x))) / steps }
