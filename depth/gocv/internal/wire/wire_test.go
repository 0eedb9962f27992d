package wire

import (
	"bytes"
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
)

func TestRoundTrip(t *testing.T) {
	want := livetest.Frame(7, 5, 1)
	want.Intrinsics, want.Origin = depth.Intrinsics{}, depth.Recording
	want.Time = time.Unix(7200, 25e6)
	for _, last := range []error{ErrEnded, &Failure{Reason: "unplugged"}, &Failure{Reason: "8 bits", Hopeless: true}} {
		var pipe bytes.Buffer
		var got depth.Frame
		if err := errors.Join(WriteFrame(&pipe, want), WriteEnd(&pipe, last), ReadFrame(&pipe, &got)); err != nil || !livetest.Same(&got, want) || !got.Time.Equal(want.Time) {
			t.Fatalf("got %+v and %v, want %+v", got, err, want)
		}
		if err := ReadFrame(&pipe, &got); !reflect.DeepEqual(err, last) {
			t.Errorf("the last word is %#v, want %#v", err, last)
		}
	}
}

func FuzzReadFrame(f *testing.F) {
	var seed bytes.Buffer
	if err := errors.Join(WriteFrame(&seed, livetest.Frame(3, 2, 1)), WriteEnd(&seed, &Failure{Reason: "unplugged"})); err != nil {
		f.Fatal(err)
	}
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		var frame depth.Frame
		for pipe := bytes.NewReader(data); ReadFrame(pipe, &frame) == nil; {
			if len(frame.Pix) != frame.Width*frame.Height || 2*len(frame.Pix) > len(data) {
				t.Fatalf("%d bytes gave a frame of %dx%d", len(data), frame.Width, frame.Height)
			}
		}
	})
}
