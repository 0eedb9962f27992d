package route

import "slices"

// IsCalled reports whether a label is the stop's id or name, however it is spelt.
func (s Stop) IsCalled(label string) bool {
	return label != "" && (sameLabel(label, s.ID) || sameLabel(label, s.Name))
}

// Find returns the first stop with an id, or else with that name.
func Find(stops []Stop, label string) (Stop, bool) {
	i := slices.IndexFunc(stops, func(s Stop) bool { return sameLabel(label, s.ID) })
	if i < 0 {
		if i = slices.IndexFunc(stops, func(s Stop) bool { return s.IsCalled(label) }); i < 0 {
			return Stop{}, false
		}
	}
	return stops[i], true
}
