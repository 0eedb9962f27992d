package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/depthwatch/depthwatch/snapshot"
)

// A handler writes its reply, or returns an error that becomes one in JSON.
type handler func(http.ResponseWriter, *http.Request) error

// A refusal is an error with its HTTP status.
type refusal struct {
	status int
	error
}

type errorReply struct {
	Error string `json:"error"`
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h(w, r); err != nil {
		_ = writeJSON(w, statusOf(err), errorReply{err.Error()}) // a string always encodes
	}
}

func statusOf(err error) int {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.status
	}
	switch {
	case errors.Is(err, snapshot.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, snapshot.ErrInvalid):
		return http.StatusBadRequest
	case errors.Is(err, snapshot.ErrNewerFormat):
		return http.StatusConflict
	}
	return http.StatusInternalServerError
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // a client that has left cannot be told
	return nil
}

// readBody returns a request's body, and stops reading at limit bytes.
func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	tooLarge := refusal{http.StatusRequestEntityTooLarge, fmt.Errorf("the body is limited to %d bytes", limit)}
	if r.ContentLength > limit {
		return nil, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge
	} else if err != nil {
		return nil, refusal{http.StatusBadRequest, err}
	}
	return body, nil
}

// withJSONErrors answers an unknown route or method in JSON, where the mux would in plain text.
func withJSONErrors(mux *http.ServeMux) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if _, pattern := mux.Handler(r); pattern != "" {
			mux.ServeHTTP(w, r)
			return nil
		}
		unmatched := &statusOnly{ResponseWriter: w}
		mux.ServeHTTP(unmatched, r)
		return refusal{unmatched.status, errors.New("no such route and method: see /openapi.yaml")}
	}
}

// statusOnly notes a reply's status, and lets only its headers through.
type statusOnly struct {
	http.ResponseWriter
	status int
}

func (s *statusOnly) WriteHeader(status int)         { s.status = status }
func (s *statusOnly) Write(body []byte) (int, error) { return len(body), nil }
