package objects

// HasWalked reports whether a track has been seen to move, and is of a walker's build or a limb's.
func (t *Track) HasWalked() bool { return t.Moves() || t.hasMoved && (t.Upright || t.isLimb()) }

// MayBePerson is [Segment.PersonSized] without the need to see the whole of it.
func (t *Track) MayBePerson() bool { return t.PersonSized || t.Shape == Object && t.hasPersonsSize() }
