package summarize

import (
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/depthwatch/depthwatch/summarize/internal/geom"
	"github.com/depthwatch/depthwatch/summarize/route"
)

// narrator writes the sentence: the place on the route, the way ahead, and the nearest obstacle on
// each side. It repeats itself while that stays true enough, so a still scene reads the same.
type narrator struct {
	ahead, left, right clause
}

// clause is what was last told of one direction.
type clause struct {
	Obstacle
	valid      bool
	decimetres int
	missed     int // frames in a row that showed nothing of it
	unheard    int // counts up to zero while something far shows where nothing was told
	restless   int // frames in a row that showed it moving
	misnamed   int // frames in a row that gave it another type
}

// fits reports whether the figure that was told is still good. It follows a fall sooner than a rise.
func (c *clause) fits(metres float64) bool {
	told := float64(c.decimetres) / 10
	return c.valid && metres > told-0.07-0.02*metres && metres < told+0.1+0.04*metres
}

// tell takes in an obstacle, which may be none, at a distance.
func (c *clause) tell(o Obstacle, metres float64) {
	const convincing = 15 // frames
	if !c.fits(metres) {
		*c = clause{Obstacle: o, valid: true, decimetres: toDecimetres(metres)}
		return
	}
	if c.misnamed++; o.Type == c.Type && o.PersonSized == c.PersonSized || c.misnamed > convincing || o.Motion != "" || !isSolid(o.Type) || !isSolid(c.Type) {
		c.misnamed = 0
	} else {
		o.Type, o.PersonSized = c.Type, c.PersonSized
	}
	c.Obstacle = o
}

// tellSide takes in the nearest obstacle on one side. Things that nearly touch are one obstacle in
// one frame and two in the next, so what was told stands while the scene shows something there.
func (c *clause) tellSide(side Direction, obstacles []Obstacle, blocker *Obstacle, s *Summarizer) {
	const near = 1.5 // metres within which all is told, even what is remembered or may be a part of another
	i := slices.IndexFunc(obstacles, func(o Obstacle) bool {
		if o.Direction != side || o.Distance < near {
			return o.Direction == side
		}
		return !o.Remembered && (c.fits(o.Distance) || !s.hasJustParted(o.ID))
	})
	if i < 0 || obstacles[i].Distance > c.Distance && !c.fits(obstacles[i].Distance) {
		if c.missed++; c.stands(blocker, s) {
			return
		}
	}
	c.missed = 0
	if i < 0 {
		*c = clause{unheard: -settled}
		return
	}
	// What is far off and beside the way is no news until it has lasted, and nor is its motion.
	o, restless := obstacles[i], c.restless+1
	if c.unheard++; !c.valid && c.unheard < 0 && o.Distance > near {
		return
	}
	if o.Motion == "" {
		restless = 0
	} else if restless <= settled && o.Distance > near {
		o.Motion = ""
	}
	c.tell(o, o.Distance)
	c.restless = restless
}

// stands reports whether what was told is still there, though no obstacle is listed for it. A small
// thing at the limit of what the camera makes out may be missed for a few frames.
func (c *clause) stands(blocker *Obstacle, s *Summarizer) bool {
	const slight, patience = 0.15, 3 // metres of width for each metre away; frames
	steppedIntoWay := blocker.ID == c.ID && blocker.Width < 1
	if !c.valid || !isPlain(&c.Obstacle) || steppedIntoWay {
		return false
	}
	if s.shows(geom.Heading(c.Bearing * geom.Degree).Scale(c.Distance)) {
		c.missed = 0
	}
	return c.missed == 0 || c.missed <= patience && c.Width < slight*c.Distance
}

// narrate writes a summary's sentence. blocker is the obstacle that ends the way, or zero.
func (n *narrator) narrate(summary *Summary, blocker Obstacle, s *Summarizer) {
	const far = 30 // decimetres from which the free way is the news, and not what ends it
	text := appendPosition(summary.Sentence[:0], summary.Route)
	n.ahead.tell(blocker, summary.Ahead.Free)
	n.left.tellSide(Left, summary.Obstacles, &blocker, s)
	n.right.tellSide(Right, summary.Obstacles, &blocker, s)
	start, free, blocker := len(text), n.ahead.decimetres, n.ahead.Obstacle
	switch {
	case blocker.ID != 0 && (free < far || !isPlain(&blocker) || summary.Ahead.Blind == 0):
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
		if blocker.ID != 0 {
			text = blocker.AppendName(append(text, ", then "...))
		} else if summary.Ahead.Until == UntilUnknown {
			text = append(text, ", then unknown"...)
		}
	}
	text[start] = byte(unicode.ToUpper(rune(text[start])))

	caveat := ""
	if summary.Ahead.Blind == 0 {
		caveat = " Floor unchecked."
	} else if !summary.Floor.Confirmed {
		caveat = " Floor assumed."
	}
	for _, side := range [...]*clause{&n.left, &n.right} {
		if !side.valid {
			continue
		}
		longer := appendObstacle(append(text, ", "...), &side.Obstacle, side.decimetres)
		if len(longer)+len(".")+len(caveat) <= MaxSentence {
			text = longer
		}
	}
	summary.Sentence = append(append(text, '.'), caveat...)
}

func isSolid(t Type) bool { return t != "" && t != Drop && t != Unknown }

// isPlain reports whether an obstacle is solid, in sight and still.
func isPlain(o *Obstacle) bool {
	return isSolid(o.Type) && !o.Remembered && o.Motion == ""
}

// appendPosition writes, for example, "At waypoint 3 (fossil hall), 60% of the tour. ".
func appendPosition(text []byte, position route.Position) []byte {
	const longestLeg = 48 // bytes of the two stops' labels, beyond which they would crowd out the obstacles
	start := len(text)
	switch p := &position; {
	case p.Waypoint == "":
	case !p.Between:
		text = appendStop(append(text, "At waypoint "...), p.Waypoint, p.Name)
	case p.Next != "" && len(p.Waypoint)+len(p.Name)+len(p.Next)+len(p.NextName) <= longestLeg:
		text = appendStop(append(text, "Between stops "...), p.Waypoint, p.Name)
		text = appendStop(append(text, " and "...), p.Next, p.NextName)
	default:
		text = appendStop(append(text, "Between stops, after "...), p.Waypoint, p.Name)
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

func appendStop(text []byte, id, name string) []byte {
	if text = appendLabel(text, id); name != "" && name != id {
		text = append(appendLabel(append(text, " ("...), name), ')')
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
