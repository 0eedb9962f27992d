package depthimage

import (
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/depthwatch/depthwatch/depth"
)

const npyMagic = "\x93NUMPY"

// minArraySide tells an image from the matrices and lists of poses that are saved beside frames.
const minArraySide = 17

// npyHeader matches the Python dictionary that describes an array, whose keys NumPy sorts.
var npyHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'descr':\s*'([<>|=])(\w+)',\s*'fortran_order':\s*(True|False),\s*'shape':\s*\(((?:\d+,?\s*)*)\)`)
})

// npyArray is an array of two dimensions, not counting those of length one.
type npyArray struct {
	kind          string // NumPy's code, such as "u2"
	bigEndian     bool
	columnMajor   bool
	width, height int
	data          []byte
}

func decodeNPY(f *depth.Frame, data []byte, c depth.Calibration) error {
	array, err := parseNPY(data)
	if err != nil {
		return err
	}
	raw := depth.Raw{Width: array.width, Height: array.height, BigEndian: array.bigEndian}
	switch array.kind {
	case "u2", "i2", "u4", "i4", "u8", "i8":
	case "f4":
		raw.Encoding = depth.Float32
	case "f8":
		raw.Encoding = depth.Float64
	default:
		return notDepth(fmt.Sprintf("an array of NumPy's type %.8s", array.kind))
	}
	if err := depth.CheckSize(array.width, array.height); err != nil {
		return err
	}
	size := int(array.kind[1] - '0')
	if len(array.data) < size*array.width*array.height {
		return errCutOff
	}
	raw.Data = array.data[:size*array.width*array.height]
	if array.columnMajor {
		raw.Data = transpose(raw.Data, size, array.width, array.height)
	}
	if raw.Encoding == depth.Uint16 && array.kind != "u2" {
		raw.Data, raw.BigEndian = narrow(raw.Data, size, array.bigEndian, array.kind[0] == 'i'), false
	}
	return decodeRaw(f, raw, c)
}

func parseNPY(data []byte) (npyArray, error) {
	const version = len(npyMagic)
	if len(data) < version+6 {
		return npyArray{}, errCutOff
	}
	start, size := version+4, int(binary.LittleEndian.Uint16(data[version+2:]))
	if data[version] > 1 {
		start, size = version+6, int(binary.LittleEndian.Uint32(data[version+2:]))
	}
	if size > len(data)-start {
		return npyArray{}, errCutOff
	}
	match := npyHeader().FindStringSubmatch(string(data[start : start+min(size, math.MaxUint16)]))
	if match == nil {
		return npyArray{}, notDepth("no plain array of numbers")
	}
	var sides []int
	for field := range strings.FieldsSeq(strings.ReplaceAll(match[4], ",", " ")) {
		if side, _ := strconv.Atoi(field); side != 1 { // an overflow gives the largest int
			sides = append(sides, side)
		}
	}
	if len(sides) != 2 || slices.Min(sides) < minArraySide {
		return npyArray{}, notDepth(fmt.Sprintf("an array of shape (%.40s), not one image", strings.Join(strings.Fields(match[4]), " ")))
	}
	return npyArray{
		kind: match[2], bigEndian: match[1] == ">", columnMajor: match[3] == "True",
		width: sides[1], height: sides[0], data: data[start+size:],
	}, nil
}

// transpose turns columns of size-byte items into rows.
func transpose(columns []byte, size, width, height int) []byte {
	rows := make([]byte, len(columns))
	for i := range width * height {
		copy(rows[size*(i%height*width+i/height):], columns[size*i:][:size])
	}
	return rows
}

// narrow returns integers as little-endian uint16. What does not fit becomes "no reading".
func narrow(items []byte, size int, bigEndian, signed bool) []byte {
	pixels := make([]byte, 0, len(items)/size*2)
	for item := range slices.Chunk(items, size) {
		var word [8]byte
		copy(word[:], item)
		if bigEndian {
			slices.Reverse(word[:size])
		}
		value := binary.LittleEndian.Uint64(word[:])
		if value > math.MaxUint16 || signed && word[size-1] > math.MaxInt8 {
			value = 0
		}
		pixels = binary.LittleEndian.AppendUint16(pixels, uint16(value))
	}
	return pixels
}
