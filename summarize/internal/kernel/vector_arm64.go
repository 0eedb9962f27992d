//go:build !noasm

package kernel

// pairWidth is the number of columns that the assembly takes at a time.
const pairWidth = 2 * TileWidth

// vectors needs no test, as every arm64 processor that Go runs on has NEON.
func vectors() []vector { return []vector{{"neon", pairWidth}} }

// reduceGroups has the contract of its twin in vector_amd64.go.
func (vector) reduceGroups(tiles *Tile, band *Band, limits *Limits, groups int) {
	reducePairs(tiles, band, limits, groups)
}

//go:noescape
func reducePairs(tiles *Tile, band *Band, limits *Limits, pairs int)
