//go:build !noasm

package kernel

const vectorName = "neon"

// hasVector is true because every arm64 processor that Go runs on has NEON.
func hasVector() bool { return true }

// reduceTiles has the contract of its twin in vector_amd64.go.
//
//go:noescape
func reduceTiles(cells *Cell, band *Band, limits *Limits, tiles int)
