package natsio

import (
	"io"
	"testing"
	"testing/synctest"
	"time"
)

func TestAClientThatIsSlowToAnswerHasNoQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			sending, idle time.Duration
			queues        bool
		}{{time.Millisecond, 32 * time.Millisecond, false}, {100 * time.Millisecond, 300 * time.Millisecond, false}, {100 * time.Millisecond, 0, true}} {
			path := returnPath{client: io.Discard}
			path.try(ping)
			for range 100 {
				time.Sleep(c.idle)
				began := time.Now()
				time.Sleep(c.sending)
				path.received(began)
			}
			if got := path.caughtUp(); (got != nil) != c.queues {
				t.Errorf("%+v: got %v", c, got)
			}
		}
	})
}
