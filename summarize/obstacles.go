package summarize

import (
	"slices"

	"github.com/depthwatch/depthwatch/summarize/internal/clearance"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/objects"
)

var types = [...]Type{
	objects.Object: Object, objects.Wall: Wall, objects.Low: Low, objects.Overhang: Overhang, objects.Drop: Drop, objects.Unknown: Unknown,
}

// isListed reports whether a track is worth a place among the obstacles: in front or beside, and in
// sight or only lately hidden.
func (s *Summarizer) isListed(t *objects.Track) bool {
	if t.Visible {
		return t.Nearest.X > -s.robot.Length && !t.MayBeNoise()
	}
	return t.Present() && !t.MayHaveGone() && t.Nearest.X > 0
}

// listObstacles lists the nearest tracks, and returns the obstacle that ends the way, if one does.
func (s *Summarizer) listObstacles(blocker *objects.Track) (ending Obstacle) {
	type ranked struct {
		track    *objects.Track
		distance float64
	}
	var room [MaxObstacles + 1]ranked
	nearest := room[:0]
	for i := range s.tracker.Used() {
		t := &s.tracker.Tracks[i]
		if t != blocker && !s.isListed(t) {
			continue
		}
		at, distance := len(nearest), t.Nearest.Len()
		for at > 0 && nearest[at-1].distance > distance {
			at--
		}
		if nearest = slices.Insert(nearest, at, ranked{t, distance}); len(nearest) > MaxObstacles {
			if nearest[MaxObstacles].track == blocker {
				nearest[MaxObstacles-1] = nearest[MaxObstacles]
			}
			nearest = nearest[:MaxObstacles]
		}
	}
	s.summary.Obstacles = s.summary.Obstacles[:0]
	for _, r := range nearest {
		obstacle := obstacleOf(r.track)
		if s.summary.Obstacles = append(s.summary.Obstacles, obstacle); r.track == blocker {
			ending = obstacle
		}
	}
	return ending
}

func obstacleOf(t *objects.Track) Obstacle {
	const thinnest = 0.03 // metres: tiles cannot tell less
	o := Obstacle{
		ID:          t.ID,
		Direction:   Right,
		Distance:    centimetres(t.Nearest.Len()),
		Bearing:     degrees(t.Nearest),
		Width:       centimetres(max(t.Width(), thinnest)),
		Height:      centimetres(t.Height),
		Type:        types[t.Shape],
		PersonSized: t.PersonSized,
	}
	if t.InWay {
		o.Direction = InTheWay
	} else if t.Nearest.Y > 0 {
		o.Direction = Left
	}
	if speed := t.Velocity.Len(); speed > 0 && t.Visible {
		const headOn = 0.8 // the cosine of its course to the robot
		if o.Motion, o.Speed = Moving, tenths(speed); -t.Velocity.Dot(t.Nearest.Unit()) > headOn*speed {
			o.Motion = Approaching
		}
	}
	if t.Remembered {
		o.Remembered, o.Age = true, max(tenths(t.Age), 0.1)
	}
	if t.Remembered && t.Age >= clearance.StaleAge {
		o.Type, o.PersonSized = Unknown, false
	}
	return o
}

// hasJustParted reports whether an obstacle has only now come apart from another, and may join it again.
func (s *Summarizer) hasJustParted(id int) bool {
	for i := range s.tracker.Used() {
		if t := &s.tracker.Tracks[i]; t.ID == id {
			return t.Parted && t.Sightings < settled
		}
	}
	return false
}

// shows reports whether a current reading has something at a place around the robot.
func (s *Summarizer) shows(p geom.Vec2) bool {
	reach := 0.15 + 0.05*p.Len()
	for layer := range s.grid.Layers() {
		marks := s.grid.Marks(layer)
		for i := range marks {
			if offset := marks[i].Local.Sub(p); marks[i].Fresh && offset.Dot(offset) < reach*reach {
				return true
			}
		}
	}
	return false
}
