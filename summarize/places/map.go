// Package places keeps what lasts of the robot's surroundings, tells what has changed there, and
// answers questions about the way.
//
// A [Map] takes copies of a Summarizer's grid, and never writes back: a remembered place is history,
// and has no bearing on the way ahead. With map poses it keeps a sheet of tiles for each storey and
// localisation map. Without, it keeps the last few metres. It does no I/O and has no clock of its own.
package places

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// Map is one robot's places. It is safe for concurrent use.
type Map struct {
	mu      sync.Mutex
	site    Site
	sheets  []*sheet
	changes []Entry // oldest first
	// These say what has to be saved besides the tiles.
	indexChanged bool
	removed      []TileID

	visit    visit
	trail    []geom.Vec2
	glimpse  *glimpse
	events   []summarize.Event
	newcomer newcomer
	queue    queue // of the last search, whose room the next uses again

	followed *summarize.LocalMap
}

// Site is what answers need to know of the robot and its route. Lengths are in metres.
type Site struct {
	Width         float64      `json:"width"`
	Length        float64      `json:"length"`
	Front         float64      `json:"front"` // from the base to the front edge
	Range         float64      `json:"range"`
	ArrivalRadius float64      `json:"arrival_radius"`
	Stops         []route.Stop `json:"stops"`
}

// SheetInfo describes the places of one storey on one localisation map.
type SheetInfo struct {
	Number uint32 `json:"number"` // random, and never zero
	// Map is the name that the robot's reports give. Several sheets may have the same, or none.
	Map string `json:"id,omitzero"`
	// StandIn marks what a recording or the simulator showed.
	StandIn bool                `json:"stand_in,omitzero"`
	Frame   summarize.PoseFrame `json:"frame"`
}

// Lasts reports whether the sheet's coordinates hold from one lap and one run to the next.
func (s *SheetInfo) Lasts() bool { return s.Frame == summarize.InMap }

// New returns an empty map for a robot.
func New(options summarize.Options) *Map {
	length := cmp.Or(options.Length, options.Width)
	return &Map{site: Site{options.Width, length, *cmp.Or(options.Front, new(length/2)), options.Range, options.Route.ArrivalRadius, options.Stops}}
}

// Site returns the robot and the route that the map is of.
func (m *Map) Site() Site {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.site
}

// Follow is [Map.Take] for a caller that has no goroutine to spare. It is to be called after each of s's readings.
func (m *Map) Follow(s *summarize.Summarizer) []summarize.Event {
	if m.followed == nil {
		m.followed = new(summarize.LocalMap)
	} else if s.Seconds()-m.followed.Seconds < Interval {
		return nil
	}
	s.CopyMap(m.followed)
	return m.Take(m.followed)
}

// Take writes what a local map shows into the places. It returns the changes that this has confirmed,
// but for those that the Summarizer has told already. They are valid until the next call.
func (m *Map) Take(local *summarize.LocalMap) []summarize.Event {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.events = m.events[:0]; !slices.ContainsFunc(local.Sights, func(s summarize.Sight) bool { return s.Current }) {
		return nil
	}
	if m.glimpse == nil {
		m.glimpse = new(glimpse)
	}
	if !m.locate(local) {
		return nil
	}
	m.glimpse.take(local, m.visit.toSheet)
	for _, g := range m.recognise(local, m.glimpse) {
		m.write(g)
		m.findChanges(g, local)
	}
	if m.visit.isElsewhere() {
		m.events = m.events[:0]
		m.moveTo(m.sheetOfStreak(), local)
	}
	m.tellNewcomer(local)
	m.extendTrail(m.glimpse.robot.At)
	m.bound()
	m.packDistant()
	return m.events
}

// Forget empties the map.
func (m *Map) Forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sheets, m.changes, m.removed, m.trail, m.visit, m.indexChanged = nil, nil, nil, nil, visit{}, true
}

// begin returns a new sheet.
func (m *Map) begin(info SheetInfo) *sheet {
	for info.Number = 0; info.Number == 0 || m.sheet(info.Number) != nil; {
		info.Number = rand.Uint32()
	}
	m.sheets = append(m.sheets, newSheet(info))
	return m.sheets[len(m.sheets)-1]
}

// sheet returns the one with a number, or nil.
func (m *Map) sheet(number uint32) *sheet {
	if i := slices.IndexFunc(m.sheets, func(s *sheet) bool { return s.Number == number }); i >= 0 {
		return m.sheets[i]
	}
	return nil
}

// current returns the sheet that the robot was last on, which may be empty. The sheets are in the order of their use.
func (m *Map) current() *sheet {
	if len(m.sheets) == 0 {
		return newSheet(SheetInfo{})
	}
	return m.sheets[len(m.sheets)-1]
}

func (m *Map) discard(s *sheet) {
	for at := range s.tiles {
		m.removeTile(s, at)
	}
	m.sheets = slices.DeleteFunc(m.sheets, func(other *sheet) bool { return other == s })
	m.changes, m.indexChanged = slices.DeleteFunc(m.changes, func(e Entry) bool { return e.Sheet == s.Number }), true
}

func (m *Map) removeTile(s *sheet, at point) {
	if s.Lasts() && s.tiles[at].saved != 0 {
		m.removed = append(m.removed, TileID{s.Number, at.x, at.y})
	}
	s.remove(at)
}

// bound lets go of what was seen longest ago.
func (m *Map) bound() {
	if s := m.current(); !s.Lasts() {
		for at, t := range s.tiles {
			if t.newest < m.visit.horizon {
				s.remove(at)
			}
		}
	}
	if len(m.sheets) > maxSheets {
		m.discard(slices.MinFunc(m.sheets[:len(m.sheets)-1], func(a, b *sheet) int { return len(a.tiles) - len(b.tiles) }))
	}
	count := 0
	for _, s := range m.sheets {
		count += len(s.tiles)
	}
	for ; count > MaxTiles; count-- {
		var from *sheet
		var oldest point
		var seen uint32
		for _, s := range m.sheets {
			for at, t := range s.tiles {
				if from == nil || t.newest < seen {
					from, oldest, seen = s, at, t.newest
				}
			}
		}
		m.removeTile(from, oldest)
	}
}

func (m *Map) extendTrail(at geom.Vec2) {
	if n := len(m.trail); n == trailSpots {
		m.trail = slices.Delete(m.trail, 0, trailSpots/10)
	} else if n == 0 || m.trail[n-1].To(at) >= trailStep {
		m.trail = append(m.trail, at)
	}
}

func unix(t time.Time) uint32 { return uint32(max(t.Unix(), 1)) }

func centimetres(metres float64) float64 { return rounded(metres, 100) }

// rounded keeps a value to one part in scale. Adding zero turns -0 into 0.
func rounded(value, scale float64) float64 { return math.Round(value*scale)/scale + 0 }

func placeAt(p geom.Vec2, frame summarize.PoseFrame) summarize.Place {
	return summarize.Place{X: centimetres(p.X), Y: centimetres(p.Y), Frame: frame}
}

// Apart returns the metres between two places, which are infinite unless both are known and in one frame.
func Apart(a, b summarize.Place) float64 {
	if a.Frame == "" || a.Frame != b.Frame {
		return math.Inf(1)
	}
	return math.Hypot(a.X-b.X, a.Y-b.Y)
}
