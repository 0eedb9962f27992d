package summarize

import (
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/depthwatch/depthwatch/summarize/route"
)

// narrator writes the sentence: the place on the route, the way ahead, and the nearest obstacle on
// each side. It repeats its last figures while they stay true enough, so a still scene reads the same.
type narrator struct {
	ahead       figure
	left, right figure
}

// figure is a distance as last told, in decimetres.
type figure struct {
	told  int
	valid bool
}

// tell returns the figure for a distance. It follows a fall much sooner than a rise.
func (f *figure) tell(metres float64) int {
	told := float64(f.told) / 10
	if !f.valid || metres < told-0.07-0.02*metres || metres > told+0.1+0.04*metres {
		f.told, f.valid = int(10*metres+0.5), true
	}
	return f.told
}

// narrate writes a summary's sentence. blocker is the obstacle that ends the way, or zero.
func (n *narrator) narrate(summary *Summary, blocker Obstacle) {
	text := appendPosition(summary.Sentence[:0], summary.Route)
	start, free := len(text), n.ahead.tell(summary.Ahead.Free)
	switch {
	case blocker.ID != 0:
		text = appendObstacle(text, &blocker, free)
	case summary.Ahead.Free == 0:
		text = append(text, "way ahead unknown"...)
	default:
		if summary.Ahead.Blind == 0 {
			text = append(text, "nothing seen for "...)
		} else {
			text = append(text, "clear for "...)
		}
		text = append(appendMetres(text, free), " ahead"...)
		if summary.Ahead.Until == UntilUnknown {
			text = append(text, ", then unknown"...)
		}
	}
	text[start] = byte(unicode.ToUpper(rune(text[start])))

	const unchecked = " Floor unchecked."
	for _, side := range [...]struct {
		Direction
		*figure
	}{{Left, &n.left}, {Right, &n.right}} {
		obstacle := nearestTo(side.Direction, summary.Obstacles)
		if obstacle == nil {
			side.valid = false
			continue
		}
		longer := appendObstacle(append(text, ", "...), obstacle, side.tell(obstacle.Distance))
		if len(longer)+len(".")+len(unchecked) <= MaxSentence {
			text = longer
		}
	}
	text = append(text, '.')
	if summary.Ahead.Blind == 0 {
		text = append(text, unchecked...)
	}
	summary.Sentence = text
}

func nearestTo(side Direction, obstacles []Obstacle) *Obstacle {
	for i := range obstacles {
		if obstacles[i].Direction == side {
			return &obstacles[i]
		}
	}
	return nil
}

// appendObstacle writes, for example, "low obstacle 0.8 m ahead (remembered)".
func appendObstacle(text []byte, o *Obstacle, decimetres int) []byte {
	switch o.Type {
	case Object:
		text = append(text, "obstacle"...)
	case Low:
		text = append(text, "low obstacle"...)
	case Unknown:
		text = append(text, "something unknown"...)
	default:
		text = append(text, o.Type...)
	}
	text = append(append(appendMetres(append(text, ' '), decimetres), ' '), o.Direction...)
	if o.Remembered {
		return append(text, " (remembered)"...)
	}
	if o.Motion != "" {
		text = append(append(append(text, " ("...), o.Motion...), ')')
	}
	return text
}

func appendMetres(text []byte, decimetres int) []byte {
	return append(strconv.AppendInt(text, int64(decimetres/10), 10), '.', byte('0'+decimetres%10), ' ', 'm')
}

// appendPosition writes, for example, "At waypoint 3 (fossil hall), 60% of the tour. ".
func appendPosition(text []byte, position route.Position) []byte {
	start := len(text)
	if position.Waypoint != "" {
		text = appendLabel(append(text, "At waypoint "...), position.Waypoint)
		if position.Name != "" && position.Name != position.Waypoint {
			text = append(appendLabel(append(text, " ("...), position.Name), ')')
		}
	}
	if position.Progress.Known {
		if len(text) > start {
			text = append(text, ", "...)
		}
		text = append(strconv.AppendInt(text, int64(100*position.Progress.Value+0.5), 10), "% of the tour"...)
	}
	if len(text) > start {
		text = append(text, ". "...)
	}
	return text
}

// appendLabel writes outside text on one line, and cuts it short of crowding out the obstacles.
func appendLabel(text []byte, label string) []byte {
	const longest = 36 // bytes
	end := len(text) + longest
	for _, r := range label {
		if !unicode.IsPrint(r) {
			r = ' '
		}
		if len(text)+utf8.RuneLen(r) > end {
			return append(text, "…"...)
		}
		text = utf8.AppendRune(text, r)
	}
	return text
}
