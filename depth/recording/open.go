package recording

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/depthwatch/depthwatch/depth/recording/internal/container"
	"github.com/depthwatch/depthwatch/depth/recording/internal/db3"
	"github.com/depthwatch/depthwatch/depth/recording/internal/mcap"
	"github.com/depthwatch/depthwatch/depth/recording/internal/rosbag"
)

// magicOf returns the bytes that show a file to be a bag, or "".
func magicOf(file io.ReaderAt) string {
	start := head(file, len(db3.Magic))
	for _, magic := range []string{rosbag.Magic, mcap.Magic, db3.Magic, container.ZstdMagic} {
		if bytes.HasPrefix(start, []byte(magic)) {
			return magic
		}
	}
	return ""
}

// isBag goes by a file's name, and if asked to look inside, by its content too.
func isBag(path string, lookInside bool) bool {
	if hasBagName(path) || !lookInside {
		return hasBagName(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return magicOf(file) != ""
}

func openBag(ctx context.Context, path string) (container.Bag, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err) // the caller names the path
	}
	if magicOf(file) == container.ZstdMagic {
		defer file.Close()
		return openPacked(ctx, file)
	}
	return openPlain(ctx, file)
}

// openPlain takes charge of the file.
func openPlain(ctx context.Context, file *os.File) (bag container.Bag, err error) {
	defer func() {
		if err != nil {
			file.Close()
		}
	}()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	content := container.File{Content: file, Size: info.Size()}
	switch magicOf(file) {
	case rosbag.Magic:
		return rosbag.Open(content.WithoutZeroTail())
	case mcap.Magic:
		return mcap.Open(content.WithoutZeroTail())
	case db3.Magic:
		return db3.Open(ctx, content, file.Name())
	}
	switch start := head(file, 64); {
	case len(bytes.TrimLeft(start, "\x00")) == 0:
		return nil, &container.Damage{What: "it is empty"}
	case bytes.HasPrefix(start, []byte("version https://git-lfs")):
		return nil, errors.New("it is only a Git LFS pointer: run git lfs pull")
	}
	return nil, errors.New("it is no ROS 1 bag, MCAP or rosbag2 database: check the path")
}

// openPacked opens a bag that rosbag2 compressed as a whole. Like rosbag2 it has to unpack it first.
// What a cut-off stream gives is a cut-off bag, which reports itself.
func openPacked(ctx context.Context, packed *os.File) (container.Bag, error) {
	const step = 4 << 20
	stream, err := new(container.Expander).Reader(packed, "zstd")
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp("", "depthwatch-bag-")
	if err != nil {
		return nil, fmt.Errorf("unpacking: %w: set TMPDIR, or unpack it with zstd -d", err)
	}
	err = os.Remove(file.Name()) // it lasts while it is open, so not even a kill leaves it behind
	var block bytes.Buffer
	for zeros := 0; err == nil && ctx.Err() == nil && zeros <= container.MaxChunk; { // no bag holds more zeros in a row
		_, err = io.CopyN(&block, stream, step)
		if zeros += step; bytes.Count(block.Bytes(), []byte{0}) < step {
			zeros = 0
		}
		if _, writeErr := block.WriteTo(file); writeErr != nil {
			err = writeErr
		}
		if magicOf(file) == "" {
			break
		}
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.Join(fmt.Errorf("unpacking: %w: unpack it with zstd -d", err), file.Close())
	}
	return openPlain(ctx, file)
}
