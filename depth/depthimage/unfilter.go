package depthimage

import "fmt"

// PNG's row filters. Each predicts a byte from the same byte of neighbouring pixels.
const (
	filterNone = iota
	filterSub
	filterUp
	filterAverage
	filterPaeth
)

// unfilter restores a row of two-byte pixels in place. The high and low bytes are independent
// chains, which each loop keeps in registers and advances together.
func unfilter(filter byte, row, above []byte) error {
	above = above[:len(row)]
	var high, low byte // the pixel to the left
	switch filter {
	case filterNone:
	case filterSub:
		for i := 1; i < len(row); i += 2 {
			high, low = high+row[i-1], low+row[i]
			row[i-1], row[i] = high, low
		}
	case filterUp:
		for i := range row {
			row[i] += above[i]
		}
	case filterAverage:
		for i := 1; i < len(row); i += 2 {
			high = row[i-1] + byte((uint(high)+uint(above[i-1]))/2)
			low = row[i] + byte((uint(low)+uint(above[i]))/2)
			row[i-1], row[i] = high, low
		}
	case filterPaeth:
		var cornerHigh, cornerLow byte
		for i := 1; i < len(row); i += 2 {
			high = row[i-1] + paeth(int(high), int(above[i-1]), int(cornerHigh))
			low = row[i] + paeth(int(low), int(above[i]), int(cornerLow))
			row[i-1], row[i] = high, low
			cornerHigh, cornerLow = above[i-1], above[i]
		}
	default:
		return fmt.Errorf("row filter %d does not exist", filter)
	}
	return nil
}

// paeth returns the neighbour nearest to left+up-corner. Comparing one threshold with the smaller and
// the larger neighbour equals the specification's three distances, and compiles without branches.
func paeth(left, up, corner int) byte {
	threshold := 3*corner - left - up
	smaller, larger := min(left, up), max(left, up)
	nearest := corner
	if larger <= threshold {
		nearest = smaller
	}
	if threshold <= smaller {
		nearest = larger
	}
	return byte(nearest)
}
