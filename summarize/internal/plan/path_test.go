package plan

import (
	"math"
	"slices"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/sim"
	"github.com/depthwatch/depthwatch/summarize/internal/floor"
	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/internal/grid"
	"github.com/depthwatch/depthwatch/summarize/internal/sense"
)

// mapOf returns the grid of what a lidar sees from some places, and a planner for it.
func mapOf(things []sim.Thing, places ...geom.Vec2) (*grid.Grid, *Planner) {
	robot := sense.Robot{Footprint: geom.Footprint{Width: 0.6, Length: 0.6, Front: 0.3}, Height: 1.5, Range: 6}
	g := grid.New(robot.Footprint, len(places))
	scanner := sim.NewScanner(sim.NewLidar(sim.Mount{Height: 0.2}), 1)
	for layer, place := range places {
		lidar := sense.NewLidar(robot)
		lidar.Observe(scanner.Scan(sim.Room{Things: things}, depth.Pose{X: place.X, Y: place.Y}), geom.Origin(), floor.FromPose(0.2, 0, 0))
		g.Update(&grid.Update{
			Layer: layer, Sensor: lidar, Time: 1, Edge: geom.NewPose(place.X, place.Y, 0),
			Claims: make([]grid.Claim, 1), Departed: new([grid.Owners]grid.Departure),
		})
	}
	return g, NewPlanner(&robot)
}

func TestAPathTakesOnlyADoorThatTheRobotFits(t *testing.T) {
	for width, fits := range map[float64]bool{0.5: false, 0.9: true} {
		room := append(sim.Walls(-2, -2.5, 5, 2.5), sim.Doorway(2, 1, width, 2, 4)...)
		g, planner := mapOf(room, geom.Vec2{})
		planner.Plan(g, geom.Vec2{}, geom.Vec2{X: 4}, 0.3)
		if len(planner.Path) > 0 != fits {
			t.Fatalf("through a door of %g m, the path is %v", width, planner.Path)
		}
		for _, p := range planner.Path {
			for _, thing := range room {
				if thing.Bottom == 0 && thing.Distance(p.X, p.Y) < 0.28 {
					t.Errorf("the path meets %v at %v", thing, p)
				}
			}
		}
	}
}

// BenchmarkPlan times the worst case: a goal that is walled in, so that every other cell is searched.
func BenchmarkPlan(b *testing.B) {
	// The window's edge ends a search, so the robot is walled in too.
	g, planner := mapOf(append(sim.Walls(2, -1, 4, 1), sim.Walls(-5.8, -5.8, 5.8, 5.8)...),
		geom.Vec2{X: 3}, geom.Vec2{X: 0.4, Y: 3}, geom.Vec2{X: 0.4, Y: -3}, geom.Vec2{})
	for b.Loop() {
		planner.Plan(g, geom.Vec2{}, geom.Vec2{X: 3}, 0.3)
	}
}

func TestAPathTakesAnotherDoorWhereOneWasRefused(t *testing.T) {
	room := append(sim.Walls(-2, -2.5, 5, 2.5), sim.Wall(2, -2.5, 2, -0.5), sim.Wall(2, 0.5, 2, 1.3))
	g, planner := mapOf(room, geom.Vec2{})
	for _, want := range []float64{0, 1.9} {
		planner.Plan(g, geom.Vec2{}, geom.Vec2{X: 4}, 0.3)
		door := slices.IndexFunc(planner.Path, func(p geom.Vec2) bool { return p.X > 2 })
		if door < 0 || math.Abs(planner.Path[door].Y-want) > 0.3 {
			t.Fatalf("want the door at y = %g, got %v", want, planner.Path)
		}
		planner.Refuse(planner.Path[door])
	}
}
