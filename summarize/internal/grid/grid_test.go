package grid

import (
	"math"
	"testing"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// sensor says the same of every remembered column, and looks from a height upwards.
type sensor struct {
	sense.Sensor
	seen   sense.Observation
	sight  sense.Sight
	lowest float64
}

func (s *sensor) Observation() *sense.Observation       { return &s.seen }
func (s *sensor) Heights(geom.Vec2) (low, high float64) { return s.lowest, 2 }

func (s *sensor) Revisit(_ geom.Vec2, c *sense.Column, _ float64) (empty, shown uint16) {
	switch s.sight {
	case sense.Empty:
		return c.Slices, 0
	case sense.Occupied:
		return 0, c.Slices
	}
	return 0, 0
}

// rig writes readings into a grid of two layers, ten a second.
type rig struct {
	*Grid
	sensor
	update Update
}

func newRig() *rig {
	r := &rig{Grid: New(geom.Footprint{Width: 0.6, Length: 0.6, Front: 0.3}, 2), sensor: sensor{lowest: -1}}
	r.update = Update{Sensor: &r.sensor, Edge: geom.Origin(), Claims: make([]Claim, 1), Departed: new([Owners]Departure)}
	return r
}

func (r *rig) read(sight sense.Sight, hits ...sense.Hit) {
	r.sight, r.seen.Hits, r.update.Time = sight, hits, r.update.Time+0.1
	r.Update(&r.update)
}

func box(x float64) sense.Hit {
	return sense.Hit{At: geom.Vec2{X: x}, Column: sense.Between(sense.Solid, 0.05, 0.15, 1.5)}
}

func TestWhatClearsAMark(t *testing.T) {
	faint := box(1)
	faint.Faint = true
	for name, c := range map[string]struct {
		hit      sense.Hit
		claim    Claim
		then     func(*rig)
		sight    sense.Sight
		readings int
		stays    bool
	}{
		"seeing through":             {hit: box(1), sight: sense.Empty, readings: 1},
		"being shown again":          {hit: box(1), sight: sense.Occupied, readings: 1},
		"no return":                  {hit: box(1), sight: sense.NoReturn, readings: 1000, stays: true},
		"occlusion":                  {hit: box(1), sight: sense.Hidden, readings: 1000, stays: true},
		"one miss of a faint thing":  {hit: faint, sight: sense.Empty, readings: 1, stays: true},
		"many misses of it":          {hit: faint, sight: sense.Empty, readings: 10},
		"the next reading, if noise": {hit: box(1), claim: Claim{Tentative: true}, readings: 1},
		"its owner's leaving":        {hit: box(1), claim: Claim{Owner: 3}, then: func(r *rig) { r.update.Departed[3].Owner = 3 }, readings: 1},
		"another's, in that slot":    {hit: box(1), claim: Claim{Owner: 3}, then: func(r *rig) { r.update.Departed[3].Owner = 3 + Owners }, readings: 1, stays: true},
		"its owner's leaving, if it is from before": {
			hit: box(1), claim: Claim{Owner: 3}, then: func(r *rig) { r.update.Departed[3] = Departure{3, r.update.Time} }, readings: 1, stays: true,
		},
		"standing on it":     {hit: box(1), then: func(r *rig) { r.update.Edge.At.X = 1.3 }, readings: 1},
		"touching it":        {hit: box(1), then: func(r *rig) { r.update.Edge.At.X = 1.05 }, readings: 1, stays: true},
		"leaving the window": {hit: box(1), then: func(r *rig) { r.update.Edge.At.X = 1 - Side*CellSize }, readings: 1},
		"another sensor, while its own shows it": {
			hit: box(1), then: func(r *rig) { r.update.Layer = 1 }, sight: sense.Empty, readings: 5, stays: true,
		},
		"another sensor, once its own is stale": {
			hit: box(1), then: func(r *rig) { r.update.Layer = 1; r.Outdate(0) }, sight: sense.Empty, readings: 1,
		},
	} {
		r := newRig()
		r.update.Claims[0] = c.claim
		if r.read(sense.OutOfView, c.hit); len(r.Marks(0)) != 1 {
			t.Fatalf("%s: a hit leaves %+v", name, r.Marks(0))
		}
		if c.then != nil {
			c.then(r)
		}
		for range c.readings {
			r.read(c.sight)
		}
		if stays := len(r.Marks(0)) > 0; stays != c.stays {
			t.Errorf("%s: the mark stays: %t", name, stays)
		}
	}
}

func TestDoubtBringsNearerWhatIsAheadAndWouldNotShow(t *testing.T) {
	for lowest, want := range map[float64]float32{0.2: 0.25, -1: 0} {
		r, beside, void := newRig(), box(1), box(2)
		r.lowest, beside.At.Y, void.Kind = lowest, 1, sense.Void
		r.read(sense.OutOfView, box(1), beside, void)
		r.update.Doubt = 0.25
		r.read(sense.Hidden)
		if marks := r.Marks(0); marks[0].Nearer != want || marks[1].Nearer != 0 || marks[2].Nearer != 0.25 {
			t.Errorf("with a view from %g m up: %+v", lowest, marks)
		}
	}
}

func TestAHitAtTheRimOfTheViewDoesNotPushAMarkAway(t *testing.T) {
	for lowest, want := range map[float64]float64{0.05: 1.01, -1: 1.04} {
		r := newRig()
		r.lowest = lowest
		r.read(sense.OutOfView, box(1.01))
		r.read(sense.OutOfView, box(1.04))
		if m := r.Marks(0)[0]; math.Abs(m.Local.X-float64(m.Nearer)-want) > 1e-3 {
			t.Errorf("with a view from %g m up: %+v, want it at %g m", lowest, m, want)
		}
	}
}

func TestAWalkerDoesNotTakeTheCellOfWhatMustOutlastThem(t *testing.T) {
	drop, foot, walker := box(1), box(1), box(1)
	drop.Kind, foot.Steep, walker.Whole = sense.Drop, true, true
	for _, c := range []struct {
		old   sense.Hit
		doubt float64
		stays bool
	}{{drop, 0, true}, {foot, 0, true}, {box(1), 0.3, true}, {box(1), 0, false}} {
		r := newRig()
		r.lowest = 0.2
		r.read(sense.OutOfView, c.old)
		r.update.Doubt = c.doubt
		if r.read(sense.Hidden, walker); r.Marks(0)[0].Whole == c.stays {
			t.Errorf("%+v became %+v", c, r.Marks(0))
		}
	}
}

func TestATopThatMayBeNearerKeepsItsCellAgainstTheFaceUnderIt(t *testing.T) {
	r, top, face := newRig(), box(1), box(1)
	top.Column, face.Column = sense.Between(sense.Solid, 0.85, 0.95, 1.5), sense.Between(sense.Solid, 0, 0.95, 1.5)
	r.lowest = 0.9
	r.read(sense.OutOfView, top)
	r.update.Doubt = 0.25
	if r.read(sense.Hidden, face); r.Marks(0)[0].Nearer != 0.25 {
		t.Errorf("the marks are %+v", r.Marks(0))
	}
}

func TestTheFootOfASlopeDoesNotLeaveWithItsOwner(t *testing.T) {
	r, foot := newRig(), box(1)
	foot.Steep, r.update.Claims[0].Owner = true, 1
	r.read(sense.OutOfView, foot, box(2))
	r.update.Departed[1].Owner = 1
	if r.read(sense.OutOfView); len(r.Marks(0)) != 1 || !r.Marks(0)[0].Steep {
		t.Errorf("the marks are %+v", r.Marks(0))
	}
}

func TestOnlyTurningPutsAMarkAstray(t *testing.T) {
	r := newRig()
	r.read(sense.OutOfView, box(1))
	r.update.Edge.At.X = 0.2
	if r.read(sense.OutOfView); r.Marks(0)[0].Astray(r.edge.Heading) != 0 {
		t.Errorf("after driving straight: %+v", r.Marks(0))
	}
	r.update.Edge.Heading = geom.Heading(0.5)
	if r.read(sense.OutOfView); r.Marks(0)[0].Astray(r.edge.Heading) < 0.01 {
		t.Errorf("after a turn: %+v", r.Marks(0))
	}
}

func TestFloorAgesAndDoesNotComeRoundAgain(t *testing.T) {
	r, place := newRig(), geom.Vec2{X: 2.01, Y: 0.01}
	r.seen.Free[geom.Ahead] = sense.Span{From: 1, To: 4, Ground: -0.4, InView: true}
	r.read(sense.OutOfView)
	r.seen.Free[geom.Ahead] = sense.Span{}
	for range 30 {
		r.read(sense.OutOfView)
	}
	if got := r.Floor(place); math.Abs(got.Age-3) > 0.15 || math.Abs(got.Ground+0.2) > 0.02 || got.Sensor != 0 {
		t.Errorf("after 3 s: %+v", got)
	}
	for _, unseen := range []geom.Vec2{{X: 0.5}, {X: 4.5}, {X: 2, Y: 0.5}} {
		if got := r.Floor(unseen); !math.IsInf(got.Age, 1) {
			t.Errorf("at %v: %+v", unseen, got)
		}
	}
	r.update.Edge.At.X, place.X = Side*CellSize, place.X+Side*CellSize
	if r.read(sense.OutOfView); !math.IsInf(r.Floor(place).Age, 1) {
		t.Errorf("one window further on: %+v", r.Floor(place))
	}
}

// Doubt is along the way, so it narrows a door only for a robot that has turned since.
func TestTheBerthOfAMarkGrowsWithDoubtUpToThatOfAnEdge(t *testing.T) {
	for doubt, want := range map[float32]float64{0: 0, 0.0625: 0.0625, 2: edgeBerth} {
		mark := Mark{Column: sense.Column{Kind: sense.Solid}, Doubt: doubt, heading: [2]float32{1, 0}}
		if must, better := mark.Berth(); must != 0 || better != want {
			t.Errorf("with %g m of doubt, the berth is %g m and had better be %g m, want 0 and %g m", doubt, must, better, want)
		}
		if straight, turned := mark.Astray(geom.Vec2{X: 1}), mark.Astray(geom.Vec2{Y: 1}); straight != 0 || turned < want {
			t.Errorf("with %g m of doubt, it may be %g m astray, and %g m after a turn", doubt, straight, turned)
		}
	}
}
