//go:build soak

package soak

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/internal/testenv"
	"github.com/depthwatch/depthwatch/summarize"
	"github.com/depthwatch/depthwatch/summarize/places"
)

// The full map is a square of rooms of 8 m, each with a column and two doorways. The one in the far corner has none.
const rooms, roomSide, tileSide = 21, 80, 32 // cells along a side

// TestQuestions times each question as a whole command, on a full map with a full journal: on the robot, and on a
// laptop that shares only Redis. It prints medians of the time from start to end, and of the CPU time of all three processes.
func TestQuestions(t *testing.T) {
	const target = 20 // milliseconds
	redis, robot, laptop := testenv.RealRedis(t), testenv.NewUser(t), testenv.NewUser(t)
	robot.Env, laptop.Env = append(robot.Env, "DEPTHWATCH_REDIS="+redis.URL()), append(laptop.Env, "DEPTHWATCH_REDIS="+redis.URL())
	fillJournal(t, robot)
	fillPlaces(t, robot)
	sidecar := robot.Sidecar("nats")
	keepFresh(t, publisher(t, find(t, `nats=(\S+)`, sidecar.Printed()), robot.Token(), "robot"), depth.Pose{X: 4, Y: 4})
	testenv.Eventually(t, "the robot has recognised its place", func() bool {
		time.Sleep(time.Second)
		return strings.Contains(laptop.Run("way", "20,20"), "was open")
	})
	server := int(number(t, `process_id:(\d+)`, redis.Do("INFO", "server").(string)))

	for _, q := range []struct{ line, want string }{
		{"version", "depthwatch"},
		{"look", "People"},
		{"look --bearing -40", "At -40°"},
		{"way 20,20", "was open"},
		{"way 156,156", "was open"},
		{"way 164,164", "is blocked"},
		{"changes", "appeared"},
		{"changes --since 7d", ": 500,"},
		{"events --near 20,20", "unblocked"},
		{"events --about drops", ": 500."},
		{"events --about blockages --near here", "unblocked"},
		{"map", "Floor seen"},
		{"map --png map.png", ""},
		{"map --export map", ""},
	} {
		var wall, cpu [2][21]time.Duration
		var printed string
		for turn := range wall[0] {
			for i, user := range []*testenv.User{robot, laptop} {
				command, before, started := user.Command(strings.Fields(q.line)...), cpuTime(t, sidecar.Process.Pid)+cpuTime(t, server), time.Now()
				output, err := command.CombinedOutput()
				if wall[i][turn], printed = time.Since(started), string(output); err != nil || !strings.Contains(printed, q.want) {
					t.Fatalf("%s: %v: %.500s", q.line, err, printed)
				}
				time.Sleep(2 * time.Millisecond) // another process's clock lacks the time of a thread that is still running
				cpu[i][turn] = cpuTime(t, sidecar.Process.Pid) + cpuTime(t, server) - before + command.ProcessState.UserTime() + command.ProcessState.SystemTime()
			}
		}
		here, there := medianMilliseconds(wall[0][:]), medianMilliseconds(wall[1][:])
		t.Logf("%-36s %4d lines: robot %5.1f ms (CPU %5.1f), laptop %5.1f ms (CPU %5.1f)",
			q.line, strings.Count(printed, "\n"), here, medianMilliseconds(cpu[0][:]), there, medianMilliseconds(cpu[1][:]))
		if max(here, there) >= target {
			t.Errorf("%s misses %d ms", q.line, target)
		}
	}
}

// kindAt returns what a cell of the full map holds.
func kindAt(x, y int) places.Kind {
	const shut = (rooms - 1) * roomSide
	inX, inY := x%roomSide, y%roomSide
	isDoor := (inX/10 == 4 || inY/10 == 4) && min(x, y) > 1 && min(x, y) < shut && max(x, y) < rooms*roomSide
	switch {
	case max(x, y) >= rooms*roomSide+2:
		return places.Unknown
	case min(inX, inY) < 2 && !isDoor, inX/8 == 2 && inY/8 == 7:
		return places.Solid
	}
	return places.Free
}

// fillPlaces stores 28,200 m² in the first format, with as many changes as are kept, over the last day.
// Its sheet is for stand-ins, which rendered frames are.
func fillPlaces(t *testing.T, user *testenv.User) {
	const sheet, changes, cells = 1, 500, tileSide * tileSide
	write := func(name string, data []byte) {
		path := filepath.Join(user.StateDir, "entities", "robot", "places", name)
		must[any](t)(nil, os.MkdirAll(filepath.Dir(path), 0o700))
		must[any](t)(nil, os.WriteFile(path, data, 0o600))
	}
	write("index.json", fmt.Appendf(nil, `{"version": 1, "sheets": [{"number": %d, "stand_in": true, "frame": "map"}]}`, sheet))
	random, side := rand.New(rand.NewPCG(1, 2)), rooms*roomSide/tileSide+1
	for i := range side * side {
		id := places.TileID{Sheet: sheet, X: int32(i % side), Y: int32(i / side)}
		var kinds, flags, surfaces, tops, ranges, support, ages [cells]uint8
		for j := range cells {
			kinds[j], ranges[j], support[j], ages[j] = uint8(kindAt(int(id.X)*tileSide+j%tileSide, int(id.Y)*tileSide+j/tileSide)), uint8(20+j/tileSide), 6, uint8(random.IntN(4))
			if places.Kind(kinds[j]) == places.Solid {
				surfaces[j], tops[j] = uint8(random.Uint32()), 50
			}
		}
		record := bytes.NewBufferString("DWPL\x01")
		stream := zlib.NewWriter(record)
		for _, part := range []any{uint32(time.Now().Unix() - 3600), kinds[:], flags[:], surfaces[:], tops[:], ranges[:], support[:], ages[:], make([]byte, 3*cells)} {
			must[any](t)(nil, binary.Write(stream, binary.LittleEndian, part))
		}
		must[any](t)(nil, stream.Close())
		write("tiles/"+id.String(), record.Bytes())
	}
	for i := range changes {
		at, found := placeOf(i), time.Now().Add(time.Duration(i-changes)*24*time.Hour/changes)
		write(fmt.Sprint("changes/", i+1), must[[]byte](t)(json.Marshal(struct {
			Version int `json:"version"`
			places.Entry
		}{1, places.Entry{
			Change: places.Change{Kind: summarize.Appeared, Place: at, Width: 0.5, Height: 0.8, After: found.Add(-time.Hour), Before: found},
			Number: i + 1, Sheet: sheet, Box: [4]float64{at.X, at.Y, at.X, at.Y},
		}})))
	}
}

// placeOf spreads what happens over the middles of a hundred rooms.
func placeOf(i int) summarize.Place {
	return summarize.Place{X: float64(4 + 16*(i%10)), Y: float64(4 + 16*(i/10%10)), Frame: summarize.InMap}
}
