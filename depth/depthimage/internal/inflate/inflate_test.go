package inflate_test

import (
	"bytes"
	"compress/flate"
	"io"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/depthwatch/depthwatch/depth/depthimage/internal/inflate"
)

func deflate(tb testing.TB, data []byte, level int) []byte {
	tb.Helper()
	var stream bytes.Buffer
	writer, _ := flate.NewWriter(&stream, level)
	if _, err := writer.Write(data); err != nil || writer.Close() != nil {
		tb.Fatal(err)
	}
	return stream.Bytes()
}

// sample mixes matches of every distance with literals so skewed that some get the longest codes.
func sample(random *rand.Rand, size int) []byte {
	data := []byte{0}
	for len(data) < size {
		if random.IntN(20) > 0 {
			data = append(data, byte(16*bits.TrailingZeros32(random.Uint32())+random.IntN(2)))
			continue
		}
		distance := 1 + random.IntN(min(len(data), 1<<random.IntN(16)))
		for range random.IntN(1 << random.IntN(10)) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data[:size]
}

func TestEveryLevelComesBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var d inflate.Decoder
	for _, size := range []int{0, 1, 2, 9, 100, 5000, 200_000} {
		data := sample(random, size)
		for level := flate.HuffmanOnly; level <= flate.BestCompression; level++ {
			stream := deflate(t, data, level)
			if got, err := d.Inflate(stream, size); err != nil || !bytes.Equal(got, data) {
				t.Fatalf("%d bytes at level %d: other bytes, or %v", size, level, err)
			}
			for _, wrong := range []struct{ streamSize, size int }{{len(stream) - 1, size}, {len(stream) / 2, size}, {len(stream), size + 1}, {len(stream), size / 2}} {
				if _, err := d.Inflate(stream[:wrong.streamSize], wrong.size); err == nil && size > 0 {
					t.Fatalf("%d bytes at level %d: %+v passed", size, level, wrong)
				}
			}
		}
	}
}

func FuzzAgreesWithCompressFlate(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, size := range []int{20, 300, 3000} {
		for _, level := range []int{flate.HuffmanOnly, flate.NoCompression, flate.BestCompression} {
			f.Add(deflate(f, sample(random, size), level))
		}
	}
	var d inflate.Decoder
	f.Fuzz(func(t *testing.T, stream []byte) {
		want, wantErr := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(stream)), 1<<20))
		if got, err := d.Inflate(stream, len(want)); wantErr == nil && len(want) < 1<<20 && (err != nil || !bytes.Equal(got, want)) {
			t.Errorf("other bytes, or %v", err)
		}
	})
}
