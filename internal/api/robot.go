package api

import (
	_ "embed"
	"net/http"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/snapshot/live"
)

const maxReportBody = 32 << 10

func (s *Server) state(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, http.StatusOK, s.Tracker.Live())
}

func (s *Server) report(w http.ResponseWriter, r *http.Request) error {
	body, err := readBody(w, r, maxReportBody)
	if err != nil {
		return err
	}
	report, err := depth.ParseReport(body)
	if err != nil {
		return refusal{http.StatusBadRequest, err}
	}
	s.Report(report)
	w.WriteHeader(http.StatusNoContent)
	return nil
}

type healthReply struct {
	Sidecar string         `json:"sidecar"`
	Depth   live.Condition `json:"depth"`
}

// health succeeds whatever the camera does: restarting the sidecar would not mend a camera, and
// would forget what is in the blind stretch.
func (s *Server) health(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, http.StatusOK, healthReply{"up", s.Tracker.Live().Condition})
}

func (s *Server) addresses(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, http.StatusOK, s.Addresses)
}

//go:embed openapi.yaml
var openAPI []byte

func serveOpenAPI(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = w.Write(openAPI) // a client that has left cannot be told
	return nil
}
