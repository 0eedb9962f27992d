package rtsp_test

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/depth/rtsp"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

// A sender is GStreamer's RTSP server, at one address across its restarts.
type sender struct {
	*livetest.Relay
	program string
	process *exec.Cmd
}

func (s *sender) start(t *testing.T, pipeline string, credentials ...string) {
	t.Helper()
	s.process = exec.Command(s.program, append([]string{"( " + pipeline + " )"}, credentials...)...)
	output, err := s.process.StdoutPipe()
	if err = errors.Join(err, s.process.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.kill)
	var port int
	if _, err := fmt.Fscan(output, &port); err != nil {
		t.Fatal("the server did not start:", err)
	}
	s.To(fmt.Sprint("127.0.0.1:", port))
}

func (s *sender) kill() {
	s.To("")
	_ = s.process.Process.Kill() // it may be dead already
	_ = s.process.Wait()
}

func (s *sender) url() string { return "rtsp://" + s.Address + "/depth" }

// play returns a pipeline that repeats the frames, with their calibration in the caps.
func play(t *testing.T, payloader string, frames ...*depth.Frame) string {
	t.Helper()
	var raw []byte
	for _, f := range frames {
		raw = append(raw, depth.Bytes(f.Pix)...)
	}
	file := filepath.Join(t.TempDir(), "depth.raw")
	if err := os.WriteFile(file, raw, 0o600); err != nil {
		t.Fatal(err)
	}
	f, in := frames[0], frames[0].Intrinsics
	return fmt.Sprintf(`multifilesrc location=%q loop=true ! rawvideoparse format=gray16-le width=%d height=%d plane-strides="<%d>" framerate=15/1`+
		` ! capssetter caps="video/x-raw,fx=(double)%g,fy=(double)%g,cx=(double)%g,cy=(double)%g,depth-units=(double)%g,origin=%s"`+
		` ! rtpgstpay name=pay0 pt=96 %s`, file, f.Width, f.Height, 2*f.Width, in.Fx, in.Fy, in.Cx, in.Cy, f.Unit, f.Origin, payloader)
}

func TestAgainstGStreamer(t *testing.T) {
	flags, err := exec.Command(testenv.Program(t, "pkg-config"), "--cflags", "--libs", "gstreamer-rtsp-server-1.0").Output()
	if err != nil {
		t.Skip("GStreamer's RTSP server library is not installed")
	}
	program := livetest.Compile(t, "server.c", strings.Fields(string(flags))...)
	newSender := func(t *testing.T) *sender { return &sender{Relay: livetest.NewRelay(t), program: program} }
	open := func(t *testing.T, url string, options rtsp.Options) depth.LiveSource {
		return livetest.Opened(t)(rtsp.Open(url, options, depth.Calibration{}))
	}

	for _, test := range []struct {
		payloader     string
		width, height int
	}{{"mtu=60000 config-interval=1", 1280, 720}, {"", 848, 480}, {"config-interval=1", 211, 121}} {
		t.Run(fmt.Sprintf("exact at %dx%d", test.width, test.height), func(t *testing.T) {
			frames := []*depth.Frame{livetest.Frame(test.width, test.height, 1), livetest.Frame(test.width, test.height, 2)}
			for _, f := range frames {
				f.Unit, f.Origin = 0.00025, depth.Recording
			}
			s := newSender(t)
			s.start(t, play(t, test.payloader, frames...))
			source := open(t, s.url(), rtsp.DefaultOptions())
			var seen [2]int
			for min(seen[0], seen[1]) < 5 {
				seen[livetest.Expect(t, source, frames...)]++
			}
		})
	}

	t.Run("late, killed and restarted", func(t *testing.T) {
		before, after := livetest.Frame(424, 240, 1), livetest.Frame(320, 240, 2)
		s := newSender(t)
		source := open(t, s.url(), rtsp.DefaultOptions())
		livetest.Problem(t, source, "/depth: ")
		s.start(t, play(t, "", before))
		livetest.Expect(t, source, before)
		s.kill()
		livetest.Problem(t, source, "/depth: ")
		s.start(t, play(t, "", after))
		for livetest.Expect(t, source, after, before) != 0 {
			t.Log("a frame from before the restart was still waiting")
		}
	})

	t.Run("over a slow link", func(t *testing.T) {
		s := newSender(t)
		s.start(t, liveCamera(t))
		checkSlowLink(t, livetest.NewSlowLink(t, s.Address))
	})

	t.Run("credentials", func(t *testing.T) {
		const password = "p@ss/w:rd"
		f := livetest.Frame(64, 48, 1)
		s := newSender(t)
		s.start(t, play(t, "", f), "robot", password)
		livetest.Expect(t, open(t, "rtsp://"+url.UserPassword("robot", password).String()+"@"+s.Address+"/depth", rtsp.DefaultOptions()), f)
		options := rtsp.DefaultOptions()
		options.User, options.Password = "robot", password
		livetest.Expect(t, open(t, s.url(), options), f)

		err := livetest.End(t, open(t, "rtsp://robot:hunter2@"+s.Address+"/depth", rtsp.DefaultOptions()))
		if livetest.Says(t, err, "refuses the credentials"); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error holds the password: %v", err)
		}
	})

	for what, pipeline := range map[string]string{
		"JPEG":  "jpegenc ! rtpjpegpay",
		"RAW":   "video/x-raw,format=UYVY ! rtpvrawpay",
		"GRAY8": "video/x-raw,format=GRAY8 ! rtpgstpay",
	} {
		t.Run("refuses "+what, func(t *testing.T) {
			s := newSender(t)
			s.start(t, "videotestsrc ! "+pipeline+" name=pay0")
			livetest.Says(t, livetest.End(t, open(t, s.url(), rtsp.DefaultOptions())), "not depth", what, "gray16-le", "rtpgstpay")
		})
	}

	t.Run("refuses 8 bits in 16", func(t *testing.T) {
		s := newSender(t)
		s.start(t, "videotestsrc pattern=snow ! video/x-raw,format=GRAY8 ! videoconvert ! video/x-raw,format=GRAY16_LE ! rtpgstpay name=pay0")
		calibration := depth.Calibration{Intrinsics: livetest.Frame(320, 240, 1).Intrinsics}
		source := livetest.Opened(t)(rtsp.Open(s.url(), rtsp.DefaultOptions(), calibration))
		if livetest.Problem(t, source, "8-bit"); source.Health().Received > 0 {
			t.Errorf("a picture passed as depth: %+v", source.Health())
		}
	})

	t.Run("wrong path", func(t *testing.T) {
		s := newSender(t)
		s.start(t, "videotestsrc ! rtpgstpay name=pay0")
		livetest.Problem(t, open(t, s.url()[:len(s.url())-1], rtsp.DefaultOptions()), "no stream at this path")
	})
}

func TestBadURLKeepsItsPassword(t *testing.T) {
	for _, address := range []string{"rtsp://robot:hunter2 x@/depth", "rtsp://robot:hunter2/x@", "http://robot:hunter2@", "rtsp://"} {
		_, err := rtsp.Open(address, rtsp.DefaultOptions(), depth.Calibration{})
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Open(%q) gives %v", address, err)
		}
	}
}
