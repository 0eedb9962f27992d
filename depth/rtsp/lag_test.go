package rtsp_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
)

// liveCamera returns the manual's pipeline, whose file a camera replaces 30 times a second until the test ends.
func liveCamera(t *testing.T) string {
	t.Helper()
	path, f := filepath.Join(t.TempDir(), "depth.raw"), livetest.Frame(160, 120, 1)
	shoot := func() {
		livetest.WriteTime(f, time.Now())
		if os.WriteFile(path+".new", depth.Bytes(f.Pix), 0o600) != nil || os.Rename(path+".new", path) != nil {
			t.Error("the camera cannot write its frame")
		}
	}
	shoot()
	var camera sync.WaitGroup
	t.Cleanup(camera.Wait)
	camera.Go(func() {
		for tick := time.Tick(time.Second / 30); t.Context().Err() == nil; <-tick {
			shoot()
		}
	})
	return "multifilesrc location=" + path + " loop=true ! rawvideoparse format=gray16-le width=160 height=120 framerate=30/1" +
		` ! capssetter caps="video/x-raw,fx=(double)80,fy=(double)80,cx=(double)80,cy=(double)60" ! rtpgstpay name=pay0 pt=96 config-interval=1`
}
