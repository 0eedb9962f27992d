package doctor

import (
	"fmt"
	"math"

	"github.com/depthwatch/depthwatch/depth"
)

// judgeHoles looks for the one sign of a driver that fills holes: a real camera always leaves some.
// A filled obstacle cannot be told from open floor, so it is worth a word either way.
func (e *exam) judgeHoles(f *depth.Frame) {
	const (
		check  = "holes"
		fewest = 0.5 // per cent of the pixels
	)
	holes := 0
	for v := range f.Height {
		for _, value := range f.Row(v) {
			if value == 0 || value == math.MaxUint16 {
				holes++
			}
		}
	}
	share := 100 * float64(holes) / float64(f.Width*f.Height)
	switch text := fmt.Sprintf("%.1f%% of the pixels have no reading", share); {
	case f.Origin == depth.Simulator:
	case share < fewest:
		e.note(check, text+", which is few for a real camera", "turn the driver's hole filling off: it paints a black or shiny obstacle as open floor")
	default:
		e.ok(check, "%s; keep the driver's hole filling off, as it hides black and shiny obstacles", text)
	}
}
