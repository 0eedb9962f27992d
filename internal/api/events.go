package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/depthwatch/depthwatch/snapshot/clock"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

const (
	maxStreams = 256
	// heartbeatEvery keeps proxies from closing a quiet stream, and finds clients that have gone.
	heartbeatEvery = 15 * time.Second
)

func (s *Server) recentEvents(w http.ResponseWriter, r *http.Request) error {
	query := live.Query{Since: live.KeepEvents}
	var err error
	if text := r.URL.Query().Get("since"); text != "" {
		if query.Since, err = time.ParseDuration(text); err != nil || query.Since < 0 {
			return refusal{http.StatusBadRequest, errors.New("since must be a time with its unit, such as 90s or 1h")}
		}
	}
	if text := r.URL.Query().Get("latest"); text != "" {
		if query.Latest, err = strconv.Atoi(text); err != nil || query.Latest < 0 {
			return refusal{http.StatusBadRequest, errors.New("latest must be a number of events")}
		}
	}
	var wanted live.Filter
	if near := r.URL.Query().Get("near"); near != "" {
		if wanted, err = s.past().Near(near); err != nil {
			return err
		}
	}
	return writeJSON(w, http.StatusOK, s.Tracker.Find(query, wanted))
}

// streamEvents sends server-sent events from now on, or from after the client's Last-Event-ID.
func (s *Server) streamEvents(w http.ResponseWriter, r *http.Request) error {
	select {
	case s.streams <- struct{}{}:
		defer func() { <-s.streams }()
	default:
		return refusal{http.StatusTooManyRequests, fmt.Errorf("%d event streams are open, which is the limit", maxStreams)}
	}
	events, cancel := s.Tracker.Subscribe()
	defer cancel()

	w.Header().Set("Content-Type", "text/event-stream")
	stream := eventStream{w: w}
	stream.write(": events follow\n\n")
	if last, err := strconv.ParseUint(r.Header.Get("Last-Event-ID"), 10, 64); err == nil {
		for _, event := range s.Tracker.EventsAfter(last) {
			event.Age = clock.AgeAt(s.Store.Now(), event.Stamp)
			stream.send(event.Event)
		}
	}
	for heartbeat := time.Tick(heartbeatEvery); stream.err == nil; {
		select {
		case event := <-events:
			stream.send(event)
		case <-heartbeat:
			stream.write(":\n\n")
		case <-r.Context().Done():
			return nil
		}
	}
	return nil // the client has gone, or has stopped reading
}

type eventStream struct {
	w    http.ResponseWriter
	sent uint64 // the number of the last event
	err  error
}

// send passes over an event that was already sent while catching up.
func (e *eventStream) send(event live.Event) {
	if data, err := json.Marshal(event); err == nil && event.Number > e.sent {
		e.sent = event.Number
		e.write(fmt.Sprintf("id: %d\ndata: %s\n\n", event.Number, data))
	}
}

func (e *eventStream) write(text string) {
	if e.err != nil {
		return
	}
	control := http.NewResponseController(e.w)
	deadlineErr := control.SetWriteDeadline(time.Now().Add(clientPatience))
	_, writeErr := fmt.Fprint(e.w, text)
	e.err = errors.Join(deadlineErr, writeErr, control.Flush())
}
