package summarize

import (
	"bytes"
	"slices"

	"github.com/depthwatch/depthwatch/summarize/route"
)

// SetRoute brings the summary and its sentence up to date with a report that came after its frame.
func (s *Summary) SetRoute(position route.Position) {
	scene := bytes.TrimPrefix(s.Sentence, appendPosition(nil, s.Route))
	place := appendPosition(nil, position)
	if len(place)+len(scene) > MaxSentence { // the scene matters more, and Route has the place
		place = nil
	}
	s.Route, s.Sentence = position, slices.Concat(place, scene)
}
