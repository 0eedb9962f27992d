package accuracy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/depthwatch/depthwatch/depth/sim"
)

// Plan chooses the drives of a seed.
type Plan struct {
	Seed uint64
	// Scenes and Poses name kinds. Empty means all.
	Scenes, Poses []string
	// Runs is the number of scripted drives of each kind of scene. The two cameras take turns.
	Runs int
	// Rooms is the number of rooms for the closed loop. A fifth as many are driven again without poses.
	Rooms int
}

func (plan Plan) kinds() ([]sceneKind, []poseKind, error) {
	scenes, err := choose("scene", sceneKinds(), plan.Scenes)
	if err != nil {
		return nil, nil, err
	}
	poses, err := choose("pose", poseKinds(), plan.Poses)
	return scenes, poses, err
}

// target is the largest share of all frames that may have a fault.
type target struct {
	fault   Fault
	heading string
	percent float64
}

func targets() []target {
	return []target{
		{OverstatedNear, "OVER, NEAR", 0},
		{Overstated, "OVER", 0.5},
		{FalseStop, "FALSE STOP", 0.5},
		{Understated, "UNDER", 2},
		{NotThere, "NOT THERE", 2},
	}
}

// kindAllowance is how many times its target a fault may reach in one kind.
const kindAllowance = 5

// Mark counts the frames of one kind of scene, pose or camera, or of all.
type Mark struct {
	Kind   string        `json:"kind"`
	Frames int           `json:"frames"`
	Faults map[Fault]int `json:"faults"`
	// Excused counts the frames whose truth was eased: something in the way had not been seen, or the
	// floor ahead could not be. They are scored all the same.
	Excused int `json:"excused"`
}

func newMark(kind string) *Mark { return &Mark{Kind: kind, Faults: map[Fault]int{}} }

func (m *Mark) count(moment Moment) {
	m.Frames++
	for _, fault := range moment.Faults {
		m.Faults[fault]++
	}
	if b := moment.Truth; (Truth{Most: b.Free}).overstatedBy(b.Most) || b.Visible < leastAllowed(b.Least) {
		m.Excused++
	}
}

func (m *Mark) add(other *Mark) {
	m.Frames, m.Excused = m.Frames+other.Frames, m.Excused+other.Excused
	for fault, frames := range other.Faults {
		m.Faults[fault] += frames
	}
}

func (m *Mark) percent(frames int) float64 { return 100 * float64(frames) / float64(max(m.Frames, 1)) }

func (m *Mark) misses(t target, allowance float64) bool {
	return m.percent(m.Faults[t.fault]) > allowance*t.percent
}

// Failure is the first frame of a drive that has a fault, with the number of its frames that have it.
type Failure struct {
	Fault  Fault  `json:"fault"`
	Frames int    `json:"frames"`
	First  Moment `json:"first"`
}

// String returns the failure on one line, beginning with the flags that show its drive.
func (f Failure) String() string {
	return fmt.Sprintf("--scene %s --poses %s --show %d: %d %s, from %v", f.First.Scene, f.First.Poses, f.First.Run, f.Frames, f.Fault, f.First)
}

// Marks is the outcome of [Replay].
type Marks struct {
	Total   *Mark   `json:"total"`
	Scenes  []*Mark `json:"scenes"`
	Poses   []*Mark `json:"poses"`
	Cameras []*Mark `json:"cameras"`
	// Failures has the gravest faults first, and among those the longest.
	Failures []Failure `json:"failures"`
}

// Replay scores every frame of the plan's scripted drives, on every core. From any goroutine, it
// calls failed with the first frame of each failure, and progress after each drive.
func Replay(ctx context.Context, plan Plan, failed func(Moment, *Trial) error, progress func(total int)) (*Marks, error) {
	scenes, poses, err := plan.kinds()
	if err != nil {
		return nil, err
	}
	drives, err := inParallel(ctx, len(scenes)*plan.Runs, func(renderer *sim.Renderer, i int) (*Marks, error) {
		defer progress(len(scenes) * plan.Runs)
		return replay{seed: plan.Seed, scene: scenes[i/plan.Runs], run: i % plan.Runs, poses: poses}.mark(ctx, renderer, failed)
	})
	if err != nil {
		return nil, err
	}
	marks := &Marks{Total: newMark("all"), Failures: []Failure{}}
	for i, drive := range drives {
		for _, mark := range drive.Poses {
			marks.Total.add(mark)
			row(&marks.Scenes, scenes[i/plan.Runs].name).add(mark)
			row(&marks.Cameras, cameraOf(i%plan.Runs)).add(mark)
			row(&marks.Poses, mark.Kind).add(mark)
		}
		marks.Failures = append(marks.Failures, drive.Failures...)
	}
	gravity := func(f Failure) int {
		return slices.IndexFunc(targets(), func(t target) bool { return t.fault == f.Fault })
	}
	slices.SortStableFunc(marks.Failures, func(a, b Failure) int { return cmp.Or(gravity(a)-gravity(b), b.Frames-a.Frames) })
	return marks, nil
}

// row returns the mark of a kind, which it adds if it is new.
func row(marks *[]*Mark, kind string) *Mark {
	if i := slices.IndexFunc(*marks, func(m *Mark) bool { return m.Kind == kind }); i >= 0 {
		return (*marks)[i]
	}
	*marks = append(*marks, newMark(kind))
	return (*marks)[len(*marks)-1]
}

// mark returns the marks of one drive by kind of pose, and its failures.
func (r replay) mark(ctx context.Context, renderer *sim.Renderer, failed func(Moment, *Trial) error) (*Marks, error) {
	marks := new(Marks)
	for _, kind := range r.poses {
		row(&marks.Poses, kind.name)
	}
	return marks, r.play(renderer, func(m Moment, trial *Trial) error {
		row(&marks.Poses, m.Poses).count(m)
		known := len(marks.Failures)
		for _, fault := range m.Faults {
			if i := slices.IndexFunc(marks.Failures, func(f Failure) bool { return f.Fault == fault && f.First.Poses == m.Poses }); i >= 0 {
				marks.Failures[i].Frames++
			} else {
				marks.Failures = append(marks.Failures, Failure{fault, 1, m})
			}
		}
		if len(marks.Failures) > known {
			return failed(m, trial)
		}
		return ctx.Err()
	})
}

// Check returns an error that names each missed target.
func (m *Marks) Check() error {
	var missed []string
	for _, t := range targets() {
		if m.Total.misses(t, 1) {
			missed = append(missed, fmt.Sprintf("%d of %d frames %s (%g%% may be)", m.Total.Faults[t.fault], m.Total.Frames, t.fault, t.percent))
			continue
		}
		for _, kind := range slices.Concat(m.Scenes, m.Poses, m.Cameras) {
			if kind.misses(t, kindAllowance) {
				missed = append(missed, fmt.Sprintf("%.1f%% %s in %s (%g%% may be)", kind.percent(kind.Faults[t.fault]), t.fault, kind.Kind, kindAllowance*t.percent))
			}
		}
	}
	if missed == nil {
		return nil
	}
	return errors.New(strings.Join(missed, ", "))
}

// WriteText writes a table with a row for each kind, and up to a number of the failures of each fault.
func (m *Marks) WriteText(w io.Writer, failures int) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	write := func(heading string, allowance float64, marks ...*Mark) {
		fmt.Fprintf(table, "%s\tFRAMES\tEXCUSED", heading)
		for _, t := range targets() {
			fmt.Fprintf(table, "\t%s", t.heading)
		}
		for _, mark := range marks {
			fmt.Fprintf(table, "\n%s\t%d\t%.1f%%", mark.Kind, mark.Frames, mark.percent(mark.Excused))
			for _, t := range targets() {
				if frames := mark.Faults[t.fault]; t.percent == 0 {
					fmt.Fprintf(table, "\t%d", frames)
				} else {
					fmt.Fprintf(table, "\t%.2f%%", mark.percent(frames))
				}
				if mark.misses(t, allowance) {
					fmt.Fprint(table, " !")
				}
			}
		}
		fmt.Fprint(table, "\n\t\t\t\t\t\t\t\n")
	}
	write("SCENE", kindAllowance, m.Scenes...)
	write("POSES", kindAllowance, m.Poses...)
	write("CAMERA", kindAllowance, m.Cameras...)
	write("", 1, m.Total)
	fmt.Fprint(table, "target\t\t")
	for _, t := range targets() {
		fmt.Fprintf(table, "\t%g%%", t.percent)
	}
	fmt.Fprintf(table, "\n\nA kind may reach %d times the target. A miss is marked with !.\n", kindAllowance)
	listed := map[Fault]int{}
	for _, failure := range m.Failures {
		if listed[failure.Fault]++; listed[failure.Fault] <= failures {
			fmt.Fprintln(table, failure)
		}
	}
	return table.Flush()
}
