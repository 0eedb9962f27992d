package api

import (
	"bytes"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/depthwatch/depthwatch/internal/ask"
	"github.com/depthwatch/depthwatch/snapshot/live"
	"github.com/depthwatch/depthwatch/summarize/places"
)

// past is what questions about the past need, and present what the others do.
func (s *Server) past() *ask.Knowledge { return &ask.Knowledge{State: s.Tracker.Live(), Map: s.Places} }

func (s *Server) present() *ask.Knowledge {
	k := s.past()
	k.Nearby = s.Nearby()
	return k
}

// number reads a query's parameter, which is zero if it is left out.
func number(r *http.Request, name string) (float64, error) {
	if !r.URL.Query().Has(name) {
		return 0, nil
	}
	value, err := strconv.ParseFloat(r.URL.Query().Get(name), 64)
	if err != nil {
		return 0, ask.Invalid(name + " must be a number")
	}
	return value, nil
}

func answer[T any](w http.ResponseWriter, value T, err error) error {
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, value)
}

func (s *Server) look(w http.ResponseWriter, r *http.Request) error {
	if !r.URL.Query().Has("bearing") {
		return writeJSON(w, http.StatusOK, s.present().Look())
	}
	degrees, err := number(r, "bearing")
	if err != nil {
		return err
	}
	bearing, err := s.present().Bearing(degrees)
	return answer(w, bearing, err)
}

func (s *Server) way(w http.ResponseWriter, r *http.Request) error {
	way, err := s.present().Way(r.URL.Query().Get("to"))
	return answer(w, way, err)
}

func (s *Server) changes(w http.ResponseWriter, r *http.Request) error {
	since, err := ask.ParseSince(r.URL.Query().Get("since"), ask.Lately)
	return answer(w, s.past().Changes(since), err)
}

func (s *Server) history(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	past := ask.Past{About: ask.Topic(query.Get("about")), Near: query.Get("near"), Since: query.Get("since"), All: query.Get("all") == "true"}
	history, err := s.past().History(past, func(since time.Duration, wanted live.Filter) ([]live.Event, error) {
		return s.Tracker.Find(live.Query{Since: since}, wanted), nil
	})
	return answer(w, history, err)
}

// raster returns the places that a request's radius and since choose.
func (s *Server) raster(r *http.Request, side int) (*places.Raster, error) {
	radius, err := number(r, "radius")
	if err != nil || !(radius >= 0) {
		return nil, ask.Invalid("radius must be a number of metres")
	}
	since, err := ask.ParseSince(r.URL.Query().Get("since"), ask.Lately)
	if err != nil {
		return nil, err
	}
	raster, err := s.Places.Raster(places.Crop{Radius: radius, Side: side, Since: time.Now().Add(-since)})
	if errors.Is(err, places.ErrEmpty) {
		return nil, refusal{http.StatusNotFound, err}
	}
	return raster, err
}

func (s *Server) placesMap(w http.ResponseWriter, r *http.Request) error {
	const widest = 1 << 16
	side, err := number(r, "side")
	if err != nil || !(side >= 0) {
		return ask.Invalid("side must be a number of cells")
	}
	raster, err := s.raster(r, int(min(side, widest)))
	if err != nil || r.URL.Query().Get("packed") != "true" {
		return answer(w, raster, err)
	}
	packed, err := raster.MarshalBinary()
	if err == nil {
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(packed) // a client that has left cannot be told
	}
	return err
}

func (s *Server) placesPicture(w http.ResponseWriter, r *http.Request) error {
	raster, err := s.raster(r, places.PictureSide)
	if err != nil {
		return err
	}
	var picture bytes.Buffer
	if err := raster.WritePNG(&picture); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "image/png")
	_, _ = picture.WriteTo(w) // a client that has left cannot be told
	return nil
}

func (s *Server) forgetPlaces(w http.ResponseWriter, r *http.Request) error {
	if err := s.Forget(r.Context()); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
