//go:build soak

package soak

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/natsio"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

const tourInterval = 200 * time.Millisecond // between a tour's frames

// A tour repeats two laps of the simulated museum. On each a visitor steps into the way and a crate has
// been moved, and on every other one the robot is held up. Its localiser is 5 cm and 1° out.
type tour struct {
	moments []moment
	played  int
	random  *rand.Rand
}

func newTour(t *testing.T) *tour {
	options := sim.Options{Width: 320, Height: 180, Rate: float64(time.Second / tourInterval), Loop: true, Incidents: true}
	museum, tr := must[*sim.Tour](t)(sim.NewTour(options)), &tour{random: rand.New(rand.NewPCG(1, 2))}
	var report depth.Report
	for laps := 0; laps < 2; {
		reading := must[depth.Reading](t)(museum.Next(t.Context()))
		if reading.Frame != nil {
			tr.moments = append(tr.moments, moment{report, reading.Frame.Clone()})
			continue
		}
		if report.Pose != nil && *reading.Report.Progress < *report.Progress {
			laps++
		}
		report = *reading.Report
	}
	return tr
}

// onTheRoute returns the arguments of a sidecar that follows a tour.
func onTheRoute(t *testing.T, user *testenv.User) []string {
	table := []byte("id,name,x,y\n")
	for _, stop := range sim.Stops() {
		table = fmt.Appendf(table, "%s,%s,%g,%g\n", stop.ID, stop.Name, stop.X, stop.Y)
	}
	path := filepath.Join(user.Home, "tour.csv")
	must[any](t)(nil, os.WriteFile(path, table, 0o600))
	return []string{"nats", "--route", path}
}

// step sends the next report, and its frame unless the camera is dead.
func (tr *tour) step(conn *natsio.Conn, now time.Time, isDead bool) error {
	m := tr.moments[tr.played%len(tr.moments)]
	tr.played++
	truth, noise := *m.report.Pose, tr.random.NormFloat64
	m.report.Odom, m.report.Pose = &truth, &depth.Pose{X: truth.X + 0.05*noise(), Y: truth.Y + 0.05*noise(), Theta: truth.Theta + noise()*math.Pi/180}
	m.report.Time, m.frame.Time = now, now
	m.report.Origin, m.frame.Origin = depth.Camera, depth.Camera // a stand-in's times are not sent
	if isDead {
		return conn.PublishReport(m.report)
	}
	return errors.Join(conn.PublishReport(m.report), conn.PublishFrame(m.frame))
}
