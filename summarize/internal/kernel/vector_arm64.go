//go:build !noasm

package kernel

// vectors needs no test, as every arm64 processor that Go runs on has NEON.
func vectors() []vector { return []vector{{"neon", 2 * TileWidth}} }

// reduceGroups has the contract of its twin in vector_amd64.go.
func (vector) reduceGroups(tiles *Tile, band *Band, limits *Limits, groups int) {
	reducePairs(tiles, band, limits, groups)
}

//go:noescape
func reducePairs(tiles *Tile, band *Band, limits *Limits, pairs int)
