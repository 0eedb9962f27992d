package recording_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/depthwatch/depthwatch/depth"
	"github.com/depthwatch/depthwatch/depth/internal/fixture"
	"github.com/depthwatch/depthwatch/depth/recording"
	"github.com/depthwatch/depthwatch/depth/recording/internal/container"
)

// zstdRun is a zstd frame in which each block of four bytes repeats one byte 128 KB times.
func zstdRun(value byte, blocks int) []byte {
	return slices.Concat([]byte("\x28\xb5\x2f\xfd\x00\x50"), bytes.Repeat([]byte{2, 0, 0x10, value}, blocks))
}

// allocated returns how many MB a function allocates.
func allocated(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return (after.TotalAlloc - before.TotalAlloc) >> 20
}

func TestChunksThatExpandWithoutEndAreRefused(t *testing.T) {
	little := func(values ...any) []byte { return fixture.Binary(binary.LittleEndian, values...) }
	mcap := func(stated uint64, chunks int) []byte {
		bomb := zstdRun('x', 1<<13) // 1 GB
		chunk := little([16]byte{}, stated, uint32(0), uint32(4), []byte("zstd"), uint64(len(bomb)), bomb)
		return append([]byte("\x89MCAP0\r\n"), bytes.Repeat(little(uint8(6), uint64(len(chunk)), chunk), chunks)...)
	}
	// The stated size is all that may be read of this one: its chunks are not bz2 at all.
	bz2 := tour(3).ROS1("bz2")
	for rest := bz2; bytes.Contains(rest, []byte("size=")); binary.LittleEndian.PutUint32(rest, 1<<30) {
		_, rest, _ = bytes.Cut(rest, []byte("size="))
	}
	for name, c := range map[string]struct {
		content []byte
		phrase  string
		most    uint64 // MB
	}{
		"stated.mcap":      {mcap(1<<30, 8), "states 1024 MB", 16},
		"stated.bag":       {bz2, "states 1024 MB", 16},
		"understated.mcap": {mcap(1<<20, 8), "limit", 64},
		"unstated.mcap":    {mcap(0, 2), "limit", 1400},
	} {
		var err error
		if used := allocated(func() { err = playFile(t, calibrated(), name, c.content).err }); used > c.most {
			t.Errorf("%s took %d MB", name, used)
		}
		fixture.WantError(t, err, c.phrase, "limit")
	}
}

func TestFramesBeyondTheSizeLimitAreNamedAsSuch(t *testing.T) {
	large := fixture.Depth("16UC1", 0)
	large.Fields[1], large.Fields[2] = uint32(2160), uint32(3840)
	picture := fixture.PNG(image.NewGray16(image.Rect(0, 0, 3840, 2160)))
	for name, content := range (fixture.Files{
		"one.mcap": fixture.Bag{on(depthTopic, large)}.MCAP(""), "many.bag": slices.Repeat(fixture.Bag{on(depthTopic, large)}, 9).ROS1("lz4"), "a.png": picture,
	}) {
		err := playFile(t, calibrated(), name, content).err
		if fixture.WantError(t, err, "3840x2160", "limits of 4096 a side"); !errors.Is(err, depth.ErrTooLarge) || strings.Contains(err.Error(), "incomplete") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	p := play(t, calibrated(), fixture.Files{"0.png": picture, "1.png": depthPNG(1)}.Write(t))
	if fixture.WantError(t, p.err, "0.png", "limits"); !errors.Is(p.err, recording.ErrIncomplete) || len(p.frames) != 1 {
		t.Errorf("among good frames: got %d and %v", len(p.frames), p.err)
	}
}

// zeroTail is a file of some data and then zeros, which counts the bytes that are read.
type zeroTail struct {
	data, read int64
}

func (z *zeroTail) Close() error { return nil }

func (z *zeroTail) ReadAt(into []byte, offset int64) (int, error) {
	clear(into)
	for i := range min(z.data-offset, int64(len(into))) {
		into[i] = 1
	}
	z.read += int64(len(into))
	return len(into), nil
}

func TestGigabytesOfZerosAreNotAllRead(t *testing.T) {
	for _, size := range []int64{13, 5<<20 + 7, 3<<30 + 1, 8<<30 - 1000} {
		content := &zeroTail{data: size}
		if got := (container.File{Content: content, Size: 8 << 30}).WithoutZeroTail().Size; got != size || content.read > 600<<20 {
			t.Errorf("data of %d bytes gave %d, after reading %d MB", size, got, content.read>>20)
		}
	}
}

func TestABagThatGoesOnInZerosGivesItsFrames(t *testing.T) {
	start := tour(2).MCAP("")
	start = start[:len(start)-40]                                                                                               // without its footer
	folder := fixture.Files{"a.mcap": start, "b.mcap.zstd": append(fixture.Pack("zstd", start), zstdRun(0, 1<<20)...)}.Write(t) // 128 GB
	if err := os.Truncate(filepath.Join(folder, "a.mcap"), 8<<30); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a.mcap", "b.mcap.zstd"} {
		if p := play(t, recording.Options{}, filepath.Join(folder, name)); !errors.Is(p.err, recording.ErrIncomplete) || len(p.frames) != 2 {
			t.Errorf("%s: got %d frames and %v", name, len(p.frames), p.err)
		}
	}
}
