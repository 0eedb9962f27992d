package depthimage_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"log"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/tiff"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/depthimage"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
	"github.com/depthwatch/depthwatch/internal/testenv"
)

var little, big = binary.LittleEndian, binary.BigEndian

func decode(data []byte) (*depth.Frame, error) {
	f := new(depth.Frame)
	return f, depthimage.Decode(f, data, depth.Calibration{Intrinsics: fixture.Intrinsics()})
}

func encodeTIFF(picture image.Image, options *tiff.Options) []byte {
	var file bytes.Buffer
	if err := tiff.Encode(&file, picture, options); err != nil {
		panic(err)
	}
	return file.Bytes()
}

// rawPNG wraps filtered rows, in several chunks.
func rawPNG(width, height int, interlace uint8, rows []byte) []byte {
	var deflated bytes.Buffer
	writer := zlib.NewWriter(&deflated)
	if _, err := writer.Write(rows); err != nil || writer.Close() != nil {
		panic(err)
	}
	file := []byte("\x89PNG\r\n\x1a\n")
	add := func(kind string, content []byte) {
		chunk := append([]byte(kind), content...)
		file = fixture.Binary(big, file, uint32(len(content)), chunk, crc32.ChecksumIEEE(chunk))
	}
	add("IHDR", fixture.Binary(big, uint32(width), uint32(height), []byte{16, 0, 0, 0, interlace}))
	add("tEXt", []byte("Software\x00test"))
	for part := range slices.Chunk(deflated.Bytes(), 500) {
		add("IDAT", part)
	}
	add("IEND", nil)
	return file
}

// samples holds test frame 0 in every format.
func samples() map[string][]byte {
	pix := fixture.Pixels(0)
	var columns []uint16
	for i := range pix {
		columns = append(columns, pix[i%fixture.Height*fixture.Width+i/fixture.Height])
	}
	var interlaced []byte
	for _, pass := range [][4]int{{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}} {
		for v := pass[1]; v < fixture.Height; v += pass[3] {
			interlaced = append(interlaced, 0)
			for u := pass[0]; u < fixture.Width; u += pass[2] {
				interlaced = big.AppendUint16(interlaced, pix[v*fixture.Width+u])
			}
		}
	}
	return map[string][]byte{
		"PNG":                  fixture.PNG(fixture.Grey(pix)),
		"interlaced PNG":       rawPNG(fixture.Width, fixture.Height, 1, interlaced),
		"TIFF":                 encodeTIFF(fixture.Grey(pix), nil),
		"deflated TIFF":        encodeTIFF(fixture.Grey(pix), &tiff.Options{Compression: tiff.Deflate}),
		"PGM":                  fixture.Binary(big, []byte("P5\n# a comment\n33 20\n65535\n"), pix),
		"PGM with its maximum": fixture.Binary(big, []byte("P5\r\n33 20\r\n4500\r\n"), pix),
		"plain PGM":            []byte("P2 33 20 65535\n" + strings.Trim(fmt.Sprint(pix), "[]") + "\n"),
		"uint16":               fixture.NPY("<u2", "False", "20, 33", fixture.Binary(little, pix)),
		"big-endian uint16":    fixture.NPY(">u2", "False", "20, 33, 1", fixture.Binary(big, pix)),
		"uint16 by columns":    fixture.NPY("<u2", "True", "1, 20, 33", fixture.Binary(little, columns)),
		"int16":                fixture.NPY("<i2", "False", "20, 33", fixture.Binary(little, pix)),
		"big-endian int32":     fixture.NPY(">i4", "False", "20, 33", fixture.Binary(big, fixture.Scaled[int32](pix, 1))),
		"int64":                fixture.NPY("<i8", "False", "20, 33", fixture.Binary(little, fixture.Scaled[int64](pix, 1))),
		"float32":              fixture.NPY("<f4", "False", "20, 33", fixture.Binary(little, fixture.Scaled[float32](pix, 1000))),
		"float64":              fixture.NPY("<f8", "False", "20, 33", fixture.Binary(little, fixture.Scaled[float64](pix, 1000))),
	}
}

func TestEveryFormatGivesTheSameFrame(t *testing.T) {
	for name, data := range samples() {
		if f, err := decode(data); err != nil || !slices.Equal(f.Pix, fixture.Pixels(0)) || f.Unit != depth.Millimetre {
			t.Errorf("%s: other pixels, a unit of %g, or %v", name, f.Unit, err)
		}
	}
}

func TestACutOffImageIsNeitherAFrameNorAStray(t *testing.T) {
	for name, data := range samples() {
		for size := 0; size < len(data)-32; size += 37 {
			if _, err := decode(data[:size]); err == nil || errors.Is(err, depth.ErrNotDepth) || errors.Is(err, io.EOF) {
				t.Fatalf("%s, %d of %d bytes: got %v", name, size, len(data), err)
			}
		}
	}
}

func TestOtherPicturesAreNotDepth(t *testing.T) {
	size := image.Rect(0, 0, fixture.Width, fixture.Height)
	for name, data := range map[string][]byte{
		"8-bit PNG":         fixture.PNG(image.NewGray(size)),
		"colour PNG":        fixture.PNG(image.NewRGBA(size)),
		"16-bit colour PNG": fixture.PNG(image.NewRGBA64(size)),
		"8-bit TIFF":        encodeTIFF(image.NewGray(size), nil),
		"8-bit PGM":         append([]byte("P5 33 20 255\n"), make([]byte, 660)...),
		"JPEG":              []byte("\xff\xd8\xff\xe0"),
		"text":              []byte("hello"),
		"uint8":             fixture.NPY("|u1", "False", "20, 33", make([]byte, 660)),
		"three channels":    fixture.NPY("<u2", "False", "20, 33, 3", make([]byte, 3960)),
		"a camera matrix":   fixture.NPY("<f8", "False", "3, 3", make([]byte, 72)),
		"a pickle":          fixture.NPY("|O", "False", "20, 33", nil),
	} {
		if _, err := decode(data); !errors.Is(err, depth.ErrNotDepth) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestHugeSizesAreRefusedBeforeAllocation(t *testing.T) {
	for _, data := range [][]byte{
		rawPNG(1<<30, 1<<30, 0, nil),
		[]byte("P2 60000 60000 65535 1"),
		fixture.NPY("<u2", "False", "99999999999999999999, 4000000000", nil),
	} {
		_, err := decode(data)
		fixture.WantError(t, err, "limits")
	}
}

func TestAFlippedBitInAPNGIsFound(t *testing.T) {
	data := samples()["PNG"]
	data[len(data)/2] ^= 4
	_, err := decode(data)
	fixture.WantError(t, err, "checksum")
}

func agreeWithImagePNG(t *testing.T, data []byte) {
	t.Helper()
	want, err := png.Decode(bytes.NewReader(data))
	var f depth.Frame
	if err := errors.Join(err, depthimage.DecodePNG(&f, data)); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(fixture.Binary(big, f.Pix), want.(*image.Gray16).Pix) {
		t.Fatalf("the pixels of a PNG of %dx%d differ from image/png's", f.Width, f.Height)
	}
}

func TestEveryRowFilterAgreesWithImagePNG(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for width := 1; width < 70; width++ {
		const height = 100
		rows := make([]byte, height*(1+2*width))
		for i := range rows {
			rows[i] = byte(random.IntN([]int{3, 256}[width%2])) // small residuals make Paeth's ties common
			if i%(1+2*width) == 0 {
				rows[i] = byte(random.IntN(5))
			}
		}
		agreeWithImagePNG(t, rawPNG(width, height, 0, rows))
	}
}

// realPNGs returns a frame of each real set, by the set's name.
func realPNGs(tb testing.TB) map[string][]byte {
	tb.Helper()
	files := map[string][]byte{}
	folders, _ := filepath.Glob(testenv.Data(tb, "recordings", "*", "depth"))
	for _, folder := range folders {
		paths, _ := filepath.Glob(filepath.Join(folder, "*.png"))
		data, err := os.ReadFile(paths[0])
		if err != nil {
			tb.Fatal(err)
		}
		files[filepath.Base(filepath.Dir(folder))] = data
	}
	if len(files) == 0 {
		tb.Fatal("no PNG found")
	}
	return files
}

func TestRealPNGsAgreeWithImagePNG(t *testing.T) {
	for _, data := range realPNGs(t) {
		agreeWithImagePNG(t, data)
	}
}

func BenchmarkDecodePNG(b *testing.B) {
	files := realPNGs(b)
	for _, set := range slices.Sorted(maps.Keys(files)) {
		b.Run(set, func(b *testing.B) {
			var f depth.Frame
			b.ReportAllocs()
			for b.Loop() {
				if err := depthimage.DecodePNG(&f, files[set]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func FuzzDecode(f *testing.F) {
	for data := range maps.Values(samples()) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if frame, err := decode(data); err == nil && frame.Validate() != nil || errors.Is(err, io.EOF) {
			t.Errorf("got %v, and a frame with %v", err, frame.Validate())
		}
	})
}

// FuzzPNGRows reaches behind the checksums, which stop FuzzDecode.
func FuzzPNGRows(f *testing.F) {
	f.Add(uint8(2), []byte{4, 1, 2, 3, 4, 3, 9, 8, 7, 6})
	f.Fuzz(func(t *testing.T, width uint8, rows []byte) {
		size := 1 + 2*int(width)
		data := rawPNG(int(width), len(rows)/size, 0, rows[:len(rows)/size*size])
		if depthimage.DecodePNG(new(depth.Frame), data) == nil {
			agreeWithImagePNG(t, data)
		}
	})
}

func ExampleDecode() {
	camera := depth.Calibration{Intrinsics: depth.Intrinsics{Fx: 2, Fy: 2, Cx: 1, Cy: 1}}
	var frame depth.Frame
	if err := depthimage.Decode(&frame, []byte("P2 2 2 65535 1500 0 1510 1520"), camera); err != nil {
		log.Fatal(err)
	}
	fmt.Println(frame.Pix, frame.Unit)
	// Output: [1500 0 1510 1520] 0.001
}

func TestMinusInfinityInAnArrayIsTooNear(t *testing.T) {
	metres := slices.Repeat([]float32{float32(math.Inf(-1))}, fixture.Width*fixture.Height)
	var f depth.Frame
	err := depthimage.Decode(&f, fixture.NPY("<f4", "False", "20, 33", fixture.Binary(binary.LittleEndian, metres)), depth.Calibration{Intrinsics: fixture.Intrinsics()})
	if err != nil || slices.Max(f.Pix) != depth.TooNear/depth.Millimetre || slices.Min(f.Pix) == 0 || new(depth.SceneCheck).Check(&f) != nil {
		t.Errorf("other pixels, a scene that is refused, or %v", err)
	}
}
