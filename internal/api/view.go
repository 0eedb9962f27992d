package api

import (
	"errors"
	"net/http"

	"github.com/depthwatch/depthwatch/internal/liveview"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

func servePage(w http.ResponseWriter, r *http.Request) error {
	liveview.ServePage(w, r)
	return nil
}

func serveAsset(w http.ResponseWriter, r *http.Request) error {
	if !liveview.ServeAsset(w, r, r.PathValue("name")) {
		return refusal{http.StatusNotFound, errors.New("the live view has no such file")}
	}
	return nil
}

func (s *Server) viewState(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, http.StatusOK, liveview.NewState(s.Tracker.Live(), s.Tracker.Find(live.Query{Since: live.KeepEvents, Latest: 50}), s.Stops))
}

func (s *Server) viewFrame(w http.ResponseWriter, r *http.Request) error {
	frame, err := s.Camera.Next(r.Context())
	if err != nil {
		return err
	}
	if frame == nil {
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return writeJSON(w, http.StatusOK, frame)
}

func (s *Server) viewWindow(w http.ResponseWriter, r *http.Request) error {
	window, err := s.Store.Window(r.Context())
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, liveview.NewWindow(window))
}
