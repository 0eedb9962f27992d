package summarize

import "strconv"

// AppendWords appends the obstacle as the sentence tells it, for example "low obstacle 0.8 m ahead
// (remembered)". It allocates nothing if text has room.
func (o *Obstacle) AppendWords(text []byte) []byte {
	return appendObstacle(text, o, toDecimetres(o.Distance))
}

func toDecimetres(metres float64) int { return int(10*metres + 0.5) }

// AppendName appends what the obstacle is called, for example "low obstacle".
func (o *Obstacle) AppendName(text []byte) []byte {
	if o.PersonSized {
		text = append(text, "person-sized "...)
	}
	switch o.Type {
	case Object:
		return append(text, "obstacle"...)
	case Low:
		return append(text, "low obstacle"...)
	case Unknown:
		return append(text, "something unknown"...)
	}
	return append(text, o.Type...)
}

// appendObstacle takes the figure to tell, which the sentence holds steady while the distance wavers.
func appendObstacle(text []byte, o *Obstacle, decimetres int) []byte {
	text = o.AppendName(text)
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
