//go:build soak

package soak

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/depthwatch/depthwatch/internal/testenv"
)

var day = flag.Duration("day", 24*time.Hour, "how long TestDay tours")

// hurriedBinary builds a depthwatch whose clocks skip a tour's interval at each summary. Its timers and its
// garbage collector follow them, so it does all that it would do in that time, only without the waiting.
func hurriedBinary(t *testing.T) string {
	const imports, withRuntime = "import (", `import ("runtime"`
	dir, root := t.TempDir(), strings.TrimSpace(string(must[[]byte](t)(exec.Command("go", "env", "GOROOT").Output())))
	overlay := make(map[string]string)
	for path, edits := range map[string][]string{
		root + "/src/runtime/time_nofake.go": {"return nanotime1()", "return nanotime1() + Skipped.Load()"},
		root + "/src/runtime/time.go": {
			"return time_now()",
			"sec, nsec, mono = time_now(); skipped := Skipped.Load(); wall := sec*1e9 + int64(nsec) + skipped; return wall / 1e9, int32(wall % 1e9), mono + skipped",
			"type timer struct", "var Skipped atomic.Int64; type timer struct",
		},
		"../../snapshot/clock/clock_linux.go": {imports, withRuntime, "since.Nano()", "since.Nano() + runtime.Skipped.Load()"},
		"../sidecar/sidecar.go":               {imports, withRuntime, "s.conn.PublishSummary(", fmt.Sprintf("runtime.Skipped.Add(%d); s.conn.PublishSummary(", tourInterval)},
	} {
		source, edited := string(must[[]byte](t)(os.ReadFile(path))), filepath.Join(dir, filepath.Base(path))
		for i := 0; i < len(edits); i += 2 {
			if strings.Count(source, edits[i]) != 1 {
				t.Fatalf("%s does not have %q once", path, edits[i])
			}
		}
		must[any](t)(nil, os.WriteFile(edited, []byte(strings.NewReplacer(edits...).Replace(source)), 0o600))
		overlay[must[string](t)(filepath.Abs(path))] = edited
	}
	binary := filepath.Join(dir, "depthwatch")
	build := exec.Command("go", "build", "-buildvcs=false", "-overlay", "/dev/stdin", "-o", binary, "../../cmd/depthwatch")
	build.Stdin, build.Env = bytes.NewReader(must[[]byte](t)(json.Marshal(map[string]any{"Replace": overlay}))), append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return binary
}

// TestDay takes a sidecar with Redis through a day of touring, from an empty state folder. It prints
// the peaks of each eighth of the day, and those of the last quarter may be a tenth above the earlier ones.
func TestDay(t *testing.T) {
	const parts, sampleEvery = 8, 300 // frames
	redis, user, tour := testenv.RealRedis(t), testenv.NewUser(t), newTour(t)
	user.Binary = hurriedBinary(t)
	// Seconds pass for it during a round trip. With one thread, each timer that a skip makes due runs before the next frame.
	user.Env = append(user.Env, "DEPTHWATCH_REDIS="+redis.URL(), "DEPTHWATCH_REDIS_TIMEOUT=1m", "DEPTHWATCH_NATS_MAX_LAG=0s", "GOMAXPROCS=1")
	sidecar := user.Sidecar(onTheRoute(t, user)...)
	url, pid, arrivals := find(t, `nats=(\S+)`, sidecar.Printed()), sidecar.Process.Pid, make(chan time.Time, 1)
	onSummary(t, url, user.Token(), "robot", func(*nats.Msg) { arrivals <- time.Now() })
	conn := publisher(t, url, user.Token(), "robot")

	type usage struct{ memory, disk, redis float64 } // megabytes
	var peaks [parts]usage
	for part := range peaks {
		peak := &peaks[part]
		for frame := range int(*day / tourInterval / parts) {
			must[any](t)(nil, tour.step(conn, time.Now().Add(time.Duration(tour.played)*tourInterval), false))
			if next(t, arrivals); frame%sampleEvery == 0 {
				used := number(t, `used_memory_dataset:(\d+)`, redis.Do("INFO", "memory").(string)) / 1e6
				*peak = usage{max(peak.memory, megabytes(t, pid, "VmRSS")), max(peak.disk, folderSize(user.StateDir)), max(peak.redis, used)}
			}
		}
		t.Logf("to %s: memory %.1f MB, disk %.2f MB, Redis %.2f MB; %.1f MB written", *day/parts*time.Duration(part+1),
			peak.memory, peak.disk, peak.redis, number(t, `\nwrite_bytes: (\d+)`, procFile(t, pid, "io"))/1e6)
	}
	early, late := peaks[parts*3/4-1], peaks[parts-1]
	if late.memory > 1.1*early.memory || late.disk > 1.1*early.disk || late.redis > 1.1*early.redis {
		t.Errorf("it has grown from %+v to %+v", early, late)
	}

	// A sidecar that had seen nothing would be flat too.
	var events []struct{ Kind string }
	must[any](t)(nil, json.Unmarshal([]byte(user.Run("events", "--since", "168h", "--json")), &events))
	kinds := make(map[string]int)
	for _, event := range events {
		kinds[event.Kind]++
	}
	t.Logf("events kept: %v\n%s", kinds, user.Run("map"))
	if kinds["drop found"] != 1 || kinds["other map"] > 0 || min(kinds["blocked"], kinds["appeared"], kinds["cleared"]) < tour.played/len(tour.moments)/2 {
		t.Error("the journal does not tell of that tour")
	}
}

// folderSize returns the megabytes of a folder's files, of which some may go meanwhile.
func folderSize(dir string) (size float64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += float64(info.Size()) / 1e6
		}
		return nil
	})
	return size
}
