package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/depthwatch/depthwatch/hooks/recall"
	"github.com/depthwatch/depthwatch/snapshot"
	"github.com/depthwatch/depthwatch/snapshot/compare"
	"github.com/depthwatch/depthwatch/snapshot/conversation"
)

const maxSnapshotBody = 1 << 20

// snapshotRequest has no rules or decisions: those are the user's words, which no program can supply.
type snapshotRequest struct {
	Note       string          `json:"note"`
	Trigger    string          `json:"trigger"`
	Importance float64         `json:"importance"`
	Data       json.RawMessage `json:"data"`
}

type savedReply struct {
	ID string `json:"id"`
	// Warnings tell of a Redis that does not have the snapshot yet. The disk always has.
	Warnings []string `json:"warnings,omitempty"`
}

func parseSnapshotRequest(body []byte) (request snapshotRequest, err error) {
	if body = bytes.TrimSpace(body); len(body) == 0 {
		return request, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&request); {
	case err != nil:
		return request, fmt.Errorf("expected an object with note, trigger, importance and, for all else, data: %w", err)
	case decoder.InputOffset() != int64(len(body)):
		return request, errors.New("there is more after the JSON object: send one snapshot a request")
	}
	return request, nil
}

func (s *Server) saveSnapshot(w http.ResponseWriter, r *http.Request) error {
	body, err := readBody(w, r, maxSnapshotBody)
	if err != nil {
		return err
	}
	request, err := parseSnapshotRequest(body)
	if err != nil {
		return refusal{http.StatusBadRequest, err}
	}
	store := s.Store.Request()
	saved, err := store.Save(r.Context(), snapshot.Snapshot{
		Note: request.Note, Trigger: request.Trigger, Importance: request.Importance, Data: request.Data,
		Live: s.Tracker.Live(),
	})
	if err != nil {
		return err
	}
	w.Header().Set("Location", "/context/snapshot/"+saved.ID)
	return writeJSON(w, http.StatusCreated, savedReply{saved.ID, store.Warnings()})
}

func (s *Server) latestSnapshot(w http.ResponseWriter, r *http.Request) error {
	latest, err := s.Store.Latest(r.Context())
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, latest)
}

func (s *Server) oneSnapshot(w http.ResponseWriter, r *http.Request) error {
	found, err := s.Store.Get(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, found)
}

func (s *Server) window(w http.ResponseWriter, r *http.Request) error {
	window, err := s.Store.Window(r.Context())
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, append([]*snapshot.Snapshot{}, window...))
}

func (s *Server) diff(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	if !query.Has("from") || !query.Has("to") {
		return refusal{http.StatusBadRequest, errors.New("name two snapshots: ?from=ID&to=ID")}
	}
	from, err := s.Store.Get(r.Context(), query.Get("from"))
	if err != nil {
		return err
	}
	to, err := s.Store.Get(r.Context(), query.Get("to"))
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, compare.Snapshots(from, to))
}

// check gives the recovery block as the agent would get it now, and as data to those who ask for JSON.
func (s *Server) check(w http.ResponseWriter, r *http.Request) error {
	block, err := recall.New(s.Store).Check(r.Context(), conversation.Key{Conversation: r.URL.Query().Get("conversation")})
	if err != nil {
		return err
	}
	if strings.Contains(r.Header.Get("Accept"), "application/json") {
		return writeJSON(w, http.StatusOK, block)
	}
	w.Header().Set("Content-Type", "text/markdown; charset=utf-8")
	fmt.Fprintln(w, block.Text)
	return nil
}
