package places

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
)

const roomSide = 80 // cells

// floorOfRooms returns a map of rooms of 8 m, each with furniture and with doorways to the north or the east. One
// room, in the far corner, has no doorway. There is a full log of changes.
func floorOfRooms(rooms int32) *Map {
	m, random := New(summarize.DefaultOptions()), rand.New(rand.NewPCG(1, 2))
	s, now := m.begin(SheetInfo{Frame: summarize.InMap}), unix(time.Now())
	set := func(p point, kind Kind) {
		c, t := s.edit(p)
		*c, t.newest, t.touched = cell{seen: now - uint32(p.x+p.y)/8, kind: kind, support: fullSupport}, now, true
		if kind == Solid {
			c.surface, c.top = uint8(random.Uint32()), 50
		}
	}
	for i := range (rooms*roomSide + 2) * (rooms*roomSide + 2) {
		p := point{i % (rooms*roomSide + 2), i / (rooms*roomSide + 2)}
		if set(p, Free); p.x%roomSide < 2 || p.y%roomSide < 2 {
			set(p, Solid)
		}
	}
	for i := range rooms*rooms - 1 {
		room := point{i % rooms, i / rooms}
		corner, north := point{room.x * roomSide, room.y * roomSide}, room.x == rooms-1 || room.y < rooms-1 && random.IntN(2) == 0
		for p := range corner.add(20+random.Int32N(40), 20+random.Int32N(10)).disc(0.4) {
			set(p, Solid)
		}
		if room.x+room.y == 2*rooms-3 { // beside the shut room
			continue
		}
		for j := range int32(20) {
			if north {
				set(corner.add(35+j/2, roomSide+j%2), Free)
			}
			if !north || room.x < rooms-1 && room.y%2 == 0 {
				set(corner.add(roomSide+j%2, 35+j/2), Free)
			}
		}
	}
	for i := range maxChanges {
		at := geom.Vec2{X: float64(i % 100), Y: float64(i / 100)}
		m.changes = append(m.changes, Entry{
			Change: Change{Kind: summarize.Appeared, Place: placeAt(at, s.Frame), Width: 0.5, Before: time.Now()}, Number: i + 1, Sheet: s.Number, Box: boxAt(at),
		})
	}
	m.packDistant()
	m.Prepare()
	return m
}

// inFirstRoom returns surroundings with a wall's worth of marks in them.
func (m *Map) inFirstRoom() *Nearby {
	n := &Nearby{head: nearbyHead{Time: time.Now().Unix(), Robot: geom.NewPose(4, 4, 0), Sheet: m.current().Number}}
	for i := range int16(600) {
		n.things = append(n.things, nearbyThing{X: i - 300, Y: -380 - i%3*10, Kind: Solid})
	}
	for i := range n.head.Floor {
		n.head.Floor[i] = uint8(i % 7)
	}
	return n
}

// BenchmarkFullMap asks each question of 28,200 m², and encodes the answer.
func BenchmarkFullMap(b *testing.B) {
	const rooms, far = 21, 21*8 - 4
	m := floorOfRooms(rooms)
	n := m.inFirstRoom()
	way := func(x, y float64, want WayState) func() (any, error) {
		return func() (any, error) {
			way, err := m.Way(n, x, y, 0.5)
			if way.State != want {
				b.Fatalf("the way is %s", way.State)
			}
			return way, err
		}
	}
	for _, question := range []struct {
		name string
		ask  func() (any, error)
	}{
		{"look", func() (any, error) { reach, _, _ := n.Along(-40, m.site); return reach, nil }},
		{"way to a near room", way(20, 20, Open)},
		{"way across", way(far-8, far-8, Open)},
		{"way to a shut room", way(far, far, Blocked)},
		{"changes", func() (any, error) { return m.Changes(time.Time{}), nil }},
		{"map", func() (any, error) { raster, _ := m.Raster(Crop{}); _, err := raster.MarshalBinary(); return nil, err }},
		{"map.png", func() (any, error) {
			raster, _ := m.Raster(Crop{Side: PictureSide})
			return nil, raster.WritePNG(io.Discard)
		}},
	} {
		b.Run(question.name, func(b *testing.B) {
			before := processorTime()
			for b.Loop() {
				answer, err := question.ask()
				if err != nil || json.NewEncoder(io.Discard).Encode(answer) != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric((processorTime()-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func TestEveryWayThatIsFoundKeepsClear(t *testing.T) {
	m, random := floorOfRooms(4), rand.New(rand.NewPCG(3, 4))
	n := m.inFirstRoom()
	for range 40 {
		to := geom.Vec2{X: 8*float64(random.IntN(3)) + 1 + 6*random.Float64(), Y: 8*float64(random.IntN(3)) + 5 + 2*random.Float64()}
		way, err := m.Way(n, to.X, to.Y, 0.15)
		if err != nil || way.State != Open || way.Length < to.To(n.head.Robot.At)-0.2 || way.Narrowest < m.site.Width {
			t.Fatalf("to %v: %+v, %v", to, way, err)
		}
		var corners []geom.Vec2
		for _, p := range way.Points {
			corners = append(corners, geom.Vec2{X: p.X, Y: p.Y})
		}
		for p := range walk(corners) {
			for beside := range cellAt(p).disc(m.site.Width/2 - 1.5*CellSize) {
				if m.current().at(beside).kind != Free {
					t.Fatalf("to %v: it leads through %v", to, p)
				}
			}
		}
	}
	if way, _ := m.Way(n, 28, 28, 0.5); way.State != Blocked || math.Min(way.BlockedBy.Place.X, way.BlockedBy.Place.Y) < 23.5 {
		t.Errorf("to the shut room: %+v, blocked by %+v", way, way.BlockedBy)
	}
}

func TestTheTilesThatWereSeenLongestAgoGoFirst(t *testing.T) {
	const over = 10
	m := New(summarize.DefaultOptions())
	s := m.begin(SheetInfo{Frame: summarize.InMap})
	for i := range int32(MaxTiles + over) {
		s.tiles[point{i, 0}] = &tile{newest: uint32(i + 1), saved: 1}
	}
	m.bound()
	batch := m.Unsaved(News)
	if record, listed := batch.Tiles[TileID{s.Number, over - 1, 0}]; len(s.tiles) != MaxTiles || len(batch.Tiles) != over || !listed || record != nil {
		t.Errorf("%d tiles are left, and %d are to be removed", len(s.tiles), len(batch.Tiles))
	}
	if area := MaxTiles * cellCount * CellSize * CellSize; area < 20_000 {
		t.Errorf("that is %.0f m²", area)
	}
}

// The map server reads a P5 image from its top row down, and takes (255 - grey) / 255 for the occupancy.
func pgmOf(r *Raster) ([]byte, error) {
	var pgm bytes.Buffer
	err := r.WritePGM(&pgm)
	return pgm.Bytes(), err
}

func TestTheExportIsAsNav2ReadsIt(t *testing.T) {
	m := New(summarize.DefaultOptions())
	s := m.begin(SheetInfo{Frame: summarize.InMap})
	want := map[geom.Vec2]Kind{{X: -3.45, Y: 1.05}: Free, {X: 0.55, Y: -7.25}: Solid, {X: 2.05, Y: 0.05}: Drop, {X: 2.15, Y: 0.05}: Unknown}
	for at, kind := range want {
		c, _ := s.edit(cellAt(at))
		c.kind = kind
	}
	raster, _ := m.Raster(Crop{})
	pgm, err := pgmOf(raster)
	yaml := raster.Nav2YAML("map.pgm")
	if want := "image: map.pgm\nmode: trinary\nresolution: 0.10\norigin: [-6.40, -9.60, 0.0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"; err != nil || string(yaml) != want {
		t.Fatalf("got %s, %v", yaml, err)
	}
	parts := bytes.SplitN(pgm, []byte("\n"), 4)
	size := bytes.Fields(parts[1])
	columns, _ := strconv.Atoi(string(size[0]))
	rows, _ := strconv.Atoi(string(size[1]))
	if string(parts[0]) != "P5" || string(parts[2]) != "255" || len(parts[3]) != columns*rows {
		t.Fatalf("it begins %q", pgm[:20])
	}
	for at, kind := range want {
		occupancy := float64(255-parts[3][(rows-1-int((at.Y+9.6)/0.1))*columns+int((at.X+6.4)/0.1)]) / 255
		if occupancy > 0.65 != (kind >= Solid) || occupancy < 0.196 != (kind == Free) {
			t.Errorf("kind %d has the occupancy %.3f", kind, occupancy)
		}
	}
}

func TestARasterComesBackWholeOrIsRefused(t *testing.T) {
	original, _ := floorOfRooms(2).Raster(Crop{})
	want, _ := pgmOf(original)
	packed, _ := original.MarshalBinary()
	plain, _ := json.Marshal(original)
	var fromPacked, fromPlain Raster
	if err := errors.Join(fromPacked.UnmarshalBinary(packed), json.Unmarshal(plain, &fromPlain)); err != nil {
		t.Fatal(err)
	}
	for _, r := range []Raster{fromPacked, fromPlain} {
		if got, err := pgmOf(&r); err != nil || !bytes.Equal(got, want) || len(r.Changes) != maxChanges {
			t.Errorf("it came back changed: %v", err)
		}
	}
	for _, runs := range []Runs{original.Runs[:len(original.Runs)-1], append(Runs{1, 1}, original.Runs...), append(Runs{9}, original.Runs[1:]...)} {
		fromPacked.Runs = runs
		if _, err := pgmOf(&fromPacked); !errors.Is(err, ErrDamaged) {
			t.Errorf("damaged runs give %v", err)
		}
	}
}

func FuzzRaster(f *testing.F) {
	f.Add([]byte(`{"columns": 3, "rows": 2, "cell_size": 0.1}` + "\n\x01\x02\x02\x01\x00\x03"))
	f.Add([]byte(`{"columns": 3, "rows": 1, "runs": [1, 3]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var r Raster
		if r.UnmarshalBinary(data) != nil || r.Columns > 1<<12 {
			return
		}
		if pgm, err := pgmOf(&r); err == nil && len(bytes.SplitN(pgm, []byte("\n"), 4)[3]) != r.Columns*r.Rows {
			t.Errorf("%d by %d cells give %d bytes", r.Columns, r.Rows, len(pgm))
		}
	})
}

func TestAWayIsAsOldAsItsOldestFloor(t *testing.T) {
	m := floorOfRooms(4) // which was seen earlier by a second for each 0.8 m along x or y
	n := m.inFirstRoom()
	if way, _ := m.Way(n, 20, 20, 0.15); way.Age < 49 || way.Age > 55+float64(n.head.Time-int64(m.current().tiles[point{}].newest)) {
		t.Errorf("it is %.0f s old", way.Age)
	}
}

func TestRecordsComeBackWholeOrAreRefused(t *testing.T) {
	original := &tile{cells: new([cellCount]cell), newest: 1 << 30}
	for i := range original.cells {
		original.cells[i] = cell{uint32(1 + i*i*1000), Free + Kind(i%4), flags(i) & stored, uint8(3 * i), uint8(5 * i), uint8(7 * i), uint8(i % fullSupport), uint8(i % 5)}
	}
	record := original.encode()
	if cells, newest, err := decodeCells(record); err != nil || *cells != *original.cells || newest != original.newest {
		t.Errorf("it came back changed: %v", err)
	}
	for i := range record {
		if _, _, err := decodeCells(record[:i]); err == nil {
			t.Errorf("its first %d bytes were accepted", i)
		}
	}
	record[len(magic)]++
	if _, _, err := decodeCells(record); !errors.Is(err, ErrNewerFormat) {
		t.Error("a newer format was not known for one")
	}
}

func FuzzRecords(f *testing.F) {
	m := floorOfRooms(2)
	for _, record := range [][]byte{m.current().tiles[point{}].encode(), m.inFirstRoom().Encode()} {
		content, _ := unpack(record, 1<<20)
		f.Add(content)
	}
	f.Fuzz(func(_ *testing.T, content []byte) {
		for _, record := range [][]byte{content, pack(content)} {
			if added, _ := m.Add(TileID{Sheet: m.current().Number}, record); added {
				_, _ = m.Raster(Crop{})
			}
			if n, err := DecodeNearby(record); err == nil {
				n.Along(30, m.site)
				_, _ = m.Way(n, n.head.Robot.At.X+5, n.head.Robot.At.Y, 0.5)
			}
		}
	})
}
