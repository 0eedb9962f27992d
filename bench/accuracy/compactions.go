package accuracy

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/depthwatch/depthwatch/summarize"
)

const unchangedPercent = 95 // of the compactions in which nothing changed, that must be "[x]"

// Compactions is the outcome of [Compact].
type Compactions struct {
	Seed uint64       `json:"seed"`
	All  []Compaction `json:"compactions"`
}

// right returns how many of the compactions that a test picks are right, and how many it picks.
func (s *Compactions) right(picks func(Compaction) bool) (right, of int) {
	for _, c := range s.All {
		if picks(c) {
			if of++; c.Right {
				right++
			}
		}
	}
	return right, of
}

func (s *Compactions) blockages() (told, of, invented int) {
	for _, c := range s.All {
		told, of, invented = told+c.Told, of+c.Blockages, invented+c.Invented
	}
	return told, of, invented
}

func isPut(c Compaction) bool { return c.Happening == PutInTheWay }

func isUnchanged(c Compaction) bool { return !isPut(c) }

// Check returns an error that names each missed target.
func (s *Compactions) Check() error {
	var missed []string
	if right, of := s.right(isUnchanged); 100*right < unchangedPercent*of {
		missed = append(missed, fmt.Sprintf("[x] in only %d of %d where nothing changed", right, of))
	}
	if right, of := s.right(isPut); right < of {
		missed = append(missed, fmt.Sprintf("%d of %d things in the way not named", of-right, of))
	}
	if told, of, _ := s.blockages(); told < of {
		missed = append(missed, fmt.Sprintf("%d of %d blockages not told", of-told, of))
	}
	if missed == nil {
		return nil
	}
	return errors.New(strings.Join(missed, ", "))
}

// WriteText writes the scores, and the first compactions that are wrong.
func (s *Compactions) WriteText(w io.Writer) error {
	const listed = 12
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Seed %d\n\nCOMPACTIONS\tWANTED\tRIGHT\tOF\tSHARE\tTARGET\n", s.Seed)
	row := func(name, wanted, target string, right, of int) {
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%.1f%%\t%s\n", name, wanted, right, of, 100*float64(right)/float64(max(of, 1)), target)
	}
	some := func(name, wanted, target string, picks func(Compaction) bool) {
		right, of := s.right(picks)
		row(name, wanted, target, right, of)
	}
	some("nothing changed", "[x]", fmt.Sprint(unchangedPercent, "%"), isUnchanged)
	for _, happening := range []Happening{NothingMoved, CameAndWent} {
		some("  "+string(happening), "[x]", "", func(c Compaction) bool { return c.Happening == happening })
	}
	some(string(PutInTheWay), "[!], naming it", "100%", isPut)
	some("  and is beyond the slow distance", "[!], naming it", "", func(c Compaction) bool { return isPut(c) && c.Free >= summarize.DefaultOptions().SlowDistance })
	told, of, invented := s.blockages()
	row("their blockages", "in Meanwhile, to 1.5 s", "100%", told, of)
	row("all", "the way driven", "", len(slices.DeleteFunc(slices.Clone(s.All), func(c Compaction) bool { return !c.DrivenRight })), len(s.All))
	fmt.Fprintf(table, "\nBlockages told that were none, or of another length: %d.\n", invented)
	wrong := slices.DeleteFunc(slices.Clone(s.All), func(c Compaction) bool {
		return c.Right && c.Told == c.Blockages && c.Invented == 0 && c.DrivenRight
	})
	for _, c := range wrong[:min(len(wrong), listed)] {
		fmt.Fprintf(table, "\n%s\n", c)
	}
	return table.Flush()
}
