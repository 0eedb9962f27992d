package redial_test

import (
	"context"
	"errors"
	"io"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/livetest"
	"github.com/depthwatch/depthwatch/depth/internal/redial"
)

func TestWhatEndsASource(t *testing.T) {
	wrong := errors.New("wrong stream")
	for name, test := range map[string]struct {
		sessions []error // nil gives a frame and then loses the link
		want     error
	}{
		"hopeless from the start":  {[]error{io.ErrClosedPipe, redial.Hopeless(wrong)}, wrong},
		"hopeless after it worked": {[]error{nil, redial.Hopeless(wrong), redial.ErrEnded}, io.EOF},
	} {
		t.Run(name, func(t *testing.T) {
			left := test.sessions
			source := redial.Start("waiting", func(_ context.Context, mailbox *depth.Mailbox) error {
				err := left[0]
				left = left[1:]
				if err == nil {
					mailbox.PutFrame(func(*depth.Frame) error { return nil })
					return io.ErrClosedPipe
				}
				return err
			})
			defer source.Close()
			if err := livetest.End(t, source); !errors.Is(err, test.want) || len(left) > 0 {
				t.Errorf("ended with %v and %d sessions to go, want %v and none", err, len(left), test.want)
			}
		})
	}
}

func TestCloseWaitsForTheSession(t *testing.T) {
	ended := false
	source := redial.Start("waiting", func(ctx context.Context, _ *depth.Mailbox) error {
		<-ctx.Done()
		ended = true
		return ctx.Err()
	})
	livetest.Problem(t, source, "waiting")
	if source.Close(); !ended {
		t.Error("Close returned before the session")
	}
}
