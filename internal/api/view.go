package api

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/depthwatch/depthwatch/internal/liveview"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize/places"
)

func servePage(w http.ResponseWriter, _ *http.Request) error {
	liveview.ServePage(w)
	return nil
}

func serveAsset(w http.ResponseWriter, r *http.Request) error {
	if !liveview.ServeAsset(w, r, r.PathValue("name")) {
		return refusal{http.StatusNotFound, errors.New("the live view has no such file")}
	}
	return nil
}

func (s *Server) viewState(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, http.StatusOK, liveview.NewState(s.Tracker.Live(), s.Tracker.Position(), s.Stops))
}

func (s *Server) viewFrame(w http.ResponseWriter, r *http.Request) error {
	asked := time.Now()
	frame, err := s.Camera.Next(r.Context())
	if err != nil {
		return err
	}
	if frame == nil {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return writeJSON(w, http.StatusOK, frame.Leased(asked, s.Tracker.Live()))
}

func (s *Server) viewFloor(w http.ResponseWriter, _ *http.Request) error {
	floor, err := liveview.NewFloor(s.Places)
	if errors.Is(err, places.ErrEmpty) {
		w.WriteHeader(http.StatusNoContent)
		return nil
	} else if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, floor)
}

func (s *Server) viewJournal(w http.ResponseWriter, r *http.Request) error {
	after, err := strconv.ParseUint(cmp.Or(r.URL.Query().Get("after"), "0"), 10, 64)
	if err != nil {
		return refusal{http.StatusBadRequest, errors.New("after must be the number of an event")}
	}
	if r.URL.Query().Get("run") != strconv.FormatInt(s.started.UnixMilli(), 10) {
		after = 0
	}
	events := live.Recent(s.Tracker.EventsAfter(after), s.Store.Now(), liveview.Day)
	return writeJSON(w, http.StatusOK, liveview.NewJournal(events, s.started))
}

func (s *Server) viewWindow(w http.ResponseWriter, r *http.Request) error {
	window, err := s.Store.Window(r.Context())
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, liveview.NewWindow(window))
}
