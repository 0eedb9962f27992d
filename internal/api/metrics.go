package api

import (
	"io"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/depthwatch/depthwatch/snapshot/live"
)

// sidecarMetrics holds what has to be counted as it happens. All else is read when it is asked for.
type sidecarMetrics struct {
	label   string // an entity's name needs no escaping
	set     *metrics.Set
	latency *metrics.PrometheusHistogram
}

func newMetrics(entity string) *sidecarMetrics {
	metrics.ExposeMetadata(true)
	m := &sidecarMetrics{label: `{entity="` + entity + `"}`, set: metrics.NewSet()}
	m.latency = m.set.NewPrometheusHistogramExt(m.name("frame_latency_seconds"),
		[]float64{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 1})
	return m
}

func (m *sidecarMetrics) name(suffix string) string { return "depthwatch_" + suffix + m.label }

// ObserveLatency records one frame's time from its arrival until its summary was out.
func (s *Server) ObserveLatency(latency time.Duration) { s.metrics.latency.Update(latency.Seconds()) }

func (s *Server) writeMetrics(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	state, stored := s.Tracker.Live(), s.Store.Counters()
	counter := func(name string, value uint64) { metrics.WriteCounterUint64(w, s.metrics.name(name), value) }
	gauge := func(name string, value float64) { metrics.WriteGaugeFloat64(w, s.metrics.name(name), value) }

	counter("frames_received_total", state.Health.Received)
	counter("frames_dropped_total", state.Health.Dropped)
	counter("frames_refused_total", state.Health.Refused)
	counter("compactions_total", stored.Compactions)
	counter("snapshots_saved_total", stored.Saved)
	counter("snapshots_recovered_total", stored.Recovered)
	counter("store_errors_total", stored.StoreErrors)

	fresh, depthAge := 0.0, math.Inf(1)
	if !state.Stale {
		fresh = 1
	}
	if state.Seen() != nil {
		depthAge = time.Duration(state.Age).Seconds()
	}
	gauge("depth_fresh", fresh)
	gauge("depth_age_seconds", depthAge)
	gauge("depth_lag_seconds", state.Health.Lag)
	gauge("pose_age_seconds", ageOf(state.Robot.Pose))
	gauge("waypoint_age_seconds", ageOf(state.Robot.Waypoint))

	s.metrics.set.WritePrometheus(w)
	s.metrics.writeSensors(w, state.Sensors)
	metrics.WriteProcessMetrics(w)
	return nil
}

// writeSensors goes through a set, which keeps the lines of each metric together.
func (m *sidecarMetrics) writeSensors(w io.Writer, sensors []live.Sensor) {
	set := metrics.NewSet()
	for _, sensor := range sensors {
		name := func(suffix string) string {
			return strings.TrimSuffix(m.name("sensor_"+suffix), "}") + `,sensor="` + sensor.Name + `"}` // which needs no escaping either
		}
		fresh, age := 0.0, math.Inf(1)
		if sensor.Condition == live.Fresh {
			fresh = 1
		}
		if sensor.Heard() {
			age = time.Duration(sensor.Age).Seconds()
		}
		set.NewGauge(name("fresh"), nil).Set(fresh)
		set.NewGauge(name("age_seconds"), nil).Set(age)
		set.NewGauge(name("lag_seconds"), nil).Set(sensor.Health.Lag)
		set.NewCounter(name("received_total")).Set(sensor.Health.Received)
		set.NewCounter(name("refused_total")).Set(sensor.Health.Refused)
	}
	set.WritePrometheus(w)
}

// ageOf is infinite for what was never reported, so that an alert on age fires.
func ageOf[T any](fact *live.Fact[T]) float64 {
	if fact == nil {
		return math.Inf(1)
	}
	return time.Duration(fact.Age).Seconds()
}
