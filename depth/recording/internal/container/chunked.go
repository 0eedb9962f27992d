package container

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/depthwatch/depthwatch/depth/recording/internal/parallel"
)

// Chunk is a stretch of a file that holds records.
type Chunk struct {
	Offset, Size int64  // in the file
	Compression  string // "", "lz4", "bz2" or "zstd"
	Length       int64  // once expanded; zero if the recorder never came to write it
	CRC          uint32 // of the expanded bytes; zero for none
	// Channels are those with messages in the chunk, if index records follow it.
	Channels []uint32
}

func (c Chunk) isUsual() bool {
	return c.Size <= usualChunk && (c.Compression == "" || c.Length > 0 && c.Length <= usualChunk)
}

// Catalogue holds the definitions that messages refer to by number.
type Catalogue struct {
	Channels map[uint32]Topic
	Schemas  map[uint32]string // type names, where a format defines them apart
}

// NewCatalogue returns an empty catalogue.
func NewCatalogue() Catalogue {
	return Catalogue{Channels: map[uint32]Topic{}, Schemas: map[uint32]string{}}
}

// Record is a message as a chunk holds it.
type Record struct {
	Channel uint32
	Time    time.Time
	Data    []byte
}

// Format is what ROS 1 bags and MCAP do differently.
type Format interface {
	// Chunks walks the file until yield returns false. The last chunk may reach beyond the file's end.
	Chunks(yield func(Chunk) bool) error
	// Records adds a chunk's definitions to the catalogue, and yields its messages until told to stop.
	Records(chunk []byte, catalogue Catalogue, yield func(Record) bool) error
}

// Chunked is a [Bag] that expands its chunks on several cores.
type Chunked struct {
	File   File
	Format Format
	// Index holds every definition, as listed at the end of a whole file, or none. With it, chunks
	// without a wanted message are never read.
	Index Catalogue
}

type chunkJob struct {
	chunk    Chunk
	packed   []byte
	expanded []byte
	expander Expander
	err      error
}

// Close implements [Bag].
func (c *Chunked) Close() error { return c.File.Close() }

// Firsts implements [Bag]. Without an index it has to read the whole file.
func (c *Chunked) Firsts(ctx context.Context, want func(Topic) bool) ([]Message, error) {
	var (
		firsts []Message
		seen   sync.Map // of Topic; Read asks from two goroutines
	)
	unseen := func(topic Topic) bool {
		_, found := seen.Load(topic)
		return !found && want(topic)
	}
	listed := slices.Collect(maps.Values(c.Index.Channels))
	err := c.Read(ctx, unseen, func(m Message) bool {
		seen.Store(m.Topic, true)
		m.Data = bytes.Clone(m.Data)
		firsts = append(firsts, m)
		return len(listed) == 0 || slices.ContainsFunc(listed, unseen)
	})
	return firsts, err
}

// Read implements [Bag].
func (c *Chunked) Read(ctx context.Context, want func(Topic) bool, yield func(Message) bool) error {
	mayBeWanted := func(channel uint32) bool {
		topic, listed := c.Index.Channels[channel]
		return !listed || want(topic)
	}
	queue := parallel.Start(ctx, func(ctx context.Context, add parallel.Add[chunkJob]) error {
		return c.Format.Chunks(func(chunk Chunk) bool {
			if len(chunk.Channels) > 0 && !slices.ContainsFunc(chunk.Channels, mayBeWanted) {
				return ctx.Err() == nil
			}
			return add(func(job *chunkJob) { job.chunk = chunk })
		})
	}, func(job *chunkJob) {
		if job.chunk.isUsual() {
			job.err = c.load(job)
		}
	})
	defer queue.Close()
	var large chunkJob // one at a time, so that memory does not grow with the cores

	catalogue := Catalogue{Channels: maps.Clone(c.Index.Channels), Schemas: maps.Clone(c.Index.Schemas)}
	var damage error
	for more := true; more; {
		job, err := queue.Next(ctx)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return cmp.Or(ctx.Err(), damage, err)
		}
		if !job.chunk.isUsual() {
			large.chunk, job = job.chunk, &large
			job.err = c.load(job)
		}
		progress := float64(job.chunk.Offset) / float64(c.File.Size)
		err = c.Format.Records(job.expanded, catalogue, func(r Record) bool {
			if topic, defined := catalogue.Channels[r.Channel]; defined && want(topic) {
				more = yield(Message{Topic: topic, Time: r.Time, Data: r.Data, Progress: progress})
			}
			return more
		})
		if err = cmp.Or(job.err, err); err != nil && damage == nil && !c.cutOff(job.chunk) {
			damage = DamagedAt(job.chunk.Offset, err)
		}
	}
	return damage
}

// cutOff reports whether a chunk was left unfinished, which the format reports at the end of its walk.
func (c *Chunked) cutOff(chunk Chunk) bool { return chunk.Size > c.File.Size-chunk.Offset }

// load reads and expands a chunk. Of one that is cut off it keeps what there is; of a damaged one,
// nothing, as any of its pixels may be wrong.
func (c *Chunked) load(job *chunkJob) (err error) {
	chunk := job.chunk
	size := min(chunk.Size, c.File.Size-chunk.Offset)
	switch {
	case chunk.Compression == "":
		job.expanded, err = c.File.Read(job.expanded, chunk.Offset, size)
	case chunk.Length < 0 || chunk.Length > MaxChunk:
		err = fmt.Errorf("it states %d MB, and %w", uint64(chunk.Length)>>20, errTooLong)
	default:
		if job.packed, err = c.File.Read(job.packed, chunk.Offset, size); err != nil {
			break
		}
		job.expanded, err = job.expander.Expand(job.expanded, job.packed, chunk.Compression, int(cmp.Or(chunk.Length, MaxChunk)))
		if c.cutOff(chunk) {
			return err
		}
	}
	if err == nil && !c.cutOff(chunk) && chunk.CRC != 0 && crc32.ChecksumIEEE(job.expanded) != chunk.CRC {
		err = errors.New("a checksum is wrong")
	}
	if err != nil {
		job.expanded = job.expanded[:0]
	}
	return err
}
