//go:build !noasm

package kernel

const vectorName = "neon"

// hasVector is true because every arm64 processor that Go runs on has NEON.
func hasVector() bool { return true }

// reducePairs has the contract of its twin in vector_amd64.go.
//
//go:noescape
func reducePairs(tiles *Tile, band *Band, limits *Limits, pairs int)
