//go:build (amd64 || arm64) && !noasm

package kernel

// SelectLocate returns the fastest second kernel that this processor runs, or the portable one.
func SelectLocate(portable bool) LocateFunc {
	if portable || !hasVector() {
		return PortableLocate
	}
	return locateBatch
}

// locateBatch is [PortableLocate] in AVX2 or NEON.
//
//go:noescape
func locateBatch(spots *Spots, cells *Cells, placing *Placing)
