package snapshot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/depthwatch/depthwatch/depth"
)

// Live returns the robot's state now: from this user's sidecar, else the packaged service, else
// Redis. It cannot fail: what stood in the way is the state's [Condition].
func (s *Store) Live(ctx context.Context) Live {
	var live Live
	via, err := s.askSidecar(ctx, http.MethodGet, "/state", nil, &live)
	if live.Via = via; err != nil {
		live = s.absent(SidecarDown, withMend(err))
	}
	live.settle(0, s.opts.ConfirmWithin)
	return live
}

// absent is the state of a robot that could not be asked.
func (s *Store) absent(condition Condition, cause error) Live {
	live := Live{Entity: s.opts.Entity, Condition: condition, Detail: cause.Error()}
	live.Timestamp = s.Now().Time
	return live
}

func withMend(err error) error {
	if err == errNoSocket { //nolint:errorlint // a wrapped one has its own mend
		return fmt.Errorf("%w: start one with `depthwatch run SOURCE`, with the same --entity and --state-dir", err)
	}
	return err
}

// Report hands a robot report to the sidecar, by the same ways as [Store.Live]. It fails unless the
// sidecar has taken it.
func (s *Store) Report(ctx context.Context, report depth.Report) error {
	if err := report.Validate(); err != nil {
		return err
	}
	body, err := json.Marshal(report)
	if err != nil {
		return err
	}
	_, err = s.askSidecar(ctx, http.MethodPost, "/robot", body, nil)
	return withMend(err)
}

// Events returns the events of the last while, oldest first: by the same ways as [Store.Live], else
// from the log that a sidecar left in this state folder.
func (s *Store) Events(ctx context.Context, since time.Duration) ([]Event, error) {
	events := []Event{}
	_, err := s.askSidecar(ctx, http.MethodGet, "/events/recent?since="+url.QueryEscape(since.String()), nil, &events)
	if err == nil {
		return events, nil
	} else if !errors.Is(err, errNoSocket) {
		s.warn(err)
	}
	return recent(s.readEventLog(), s.Now(), since), nil
}
