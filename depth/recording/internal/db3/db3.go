// Package db3 reads rosbag2's SQLite files, which is also what the RealSense SDK writes as .db3.
package db3

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	_ "modernc.org/sqlite" // the driver
	"modernc.org/sqlite/vfs"

	"github.com/depthwatch/depthwatch/depth/recording/internal/container"
	"github.com/depthwatch/depthwatch/depth/ros"
)

// Magic begins every SQLite database.
const Magic = "SQLite format 3\x00"

type bag struct {
	file   container.File
	pages  *vfs.FS
	db     *sql.DB
	topics map[int64]container.Topic
	rows   int64 // the last message's id, or zero if it cannot be reached
	cutOff error // set if the file is shorter than its header says

	salvager salvager
	leaves   func() []leaf // found when first needed
}

// Open reads the topics of the database in a file, whose path it needs only to find a log beside it.
func Open(ctx context.Context, file container.File, path string) (container.Bag, error) {
	header, err := file.Read(nil, 0, 100)
	if err != nil {
		return nil, container.CutOff(file.Size)
	}
	const leastPage = 512
	pageSize := max(int64(header[16])<<8|int64(header[17])<<16, leastPage) // 1 stands for 65536
	b := &bag{file: file, topics: map[int64]container.Topic{}}
	b.salvager = salvager{file, pageSize, int(pageSize) - int(header[20])}
	b.leaves = sync.OnceValue(b.salvager.leaves)
	var vfsName string
	if vfsName, b.pages, err = vfs.New(pages{file.Content, file.Size / pageSize * pageSize}); err != nil {
		return nil, err
	}
	// A cut-off file opens only with a writable schema; being read-only, it stays as it is.
	const settings = "mode=ro&_pragma=writable_schema(on)"
	name := "file:" + pagesName + "?immutable=1&vfs=" + vfsName + "&" + settings
	if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 {
		// A recorder that never finished has left its last messages in the write-ahead log.
		name = "file:" + url.PathEscape(path) + "?" + settings
	} else if pageSize*int64(binary.BigEndian.Uint32(header[28:])) > file.Size {
		b.cutOff = container.CutOff(file.Size)
	}
	if b.db, err = sql.Open("sqlite", name); err != nil {
		return nil, errors.Join(err, b.pages.Close())
	}
	if err := b.readTopics(ctx); err != nil {
		err = cmp.Or(b.cutOff, fmt.Errorf("the database is no ROS 2 bag, or is damaged (%.100q): check the path", err.Error()))
		return nil, errors.Join(err, b.db.Close(), b.pages.Close())
	}
	_ = b.db.QueryRowContext(ctx, `SELECT max(rowid) FROM messages`).Scan(&b.rows) // it only measures progress
	return b, nil
}

func (b *bag) readTopics(ctx context.Context) error {
	// A view could stand for a query without end.
	var tables int
	err := b.db.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema WHERE name IN ('topics', 'messages') AND sql LIKE 'CREATE TABLE%'`).Scan(&tables)
	if err != nil || tables != 2 {
		return cmp.Or(err, errors.New("it lacks the tables topics and messages"))
	}
	rows, err := b.db.QueryContext(ctx, `SELECT id, name, type FROM topics WHERE serialization_format = 'cdr'`)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var (
			id             int64
			name, typeName string
		)
		if err := rows.Scan(&id, &name, &typeName); err != nil {
			return err
		}
		b.topics[id] = container.NewTopic(name, typeName, ros.CDR)
	}
	return rows.Err()
}

// Close implements [container.Bag].
func (b *bag) Close() error { return errors.Join(b.db.Close(), b.pages.Close(), b.file.Close()) }

// Firsts implements [container.Bag].
func (b *bag) Firsts(ctx context.Context, want func(container.Topic) bool) (firsts []container.Message, damage error) {
	for _, topic := range b.topics {
		if !want(topic) {
			continue
		}
		err := b.Read(ctx, func(other container.Topic) bool { return other == topic }, func(m container.Message) bool {
			m.Data = bytes.Clone(m.Data)
			firsts = append(firsts, m)
			return false
		})
		damage = cmp.Or(damage, err)
	}
	return firsts, damage
}

// Read implements [container.Bag].
func (b *bag) Read(ctx context.Context, want func(container.Topic) bool, yield func(container.Message) bool) error {
	wanted := maps.Clone(b.topics)
	maps.DeleteFunc(wanted, func(_ int64, topic container.Topic) bool { return !want(topic) })
	var last int64
	take := func(r row) bool {
		m := container.Message{Topic: wanted[r.topic], Time: time.Unix(0, r.nanoseconds).UTC(), Data: r.data}
		if last = r.id; b.rows > 0 {
			m.Progress = float64(r.id) / float64(b.rows)
		}
		return yield(m)
	}
	err := b.scan(ctx, wanted, take)
	if err != nil && ctx.Err() == nil {
		b.salvager.read(ctx, b.leaves(), last, wanted, take)
		err = &container.Damage{What: fmt.Sprintf("it is damaged (%.100q)", err)}
	}
	return cmp.Or(ctx.Err(), b.cutOff, err)
}

func (b *bag) scan(ctx context.Context, topics map[int64]container.Topic, yield func(row) bool) error {
	var ids []string
	for id := range topics {
		ids = append(ids, strconv.FormatInt(id, 10))
	}
	rows, err := b.db.QueryContext(ctx, `SELECT rowid, topic_id, timestamp, iif(length(data) <= ?, data, x'')
		FROM messages NOT INDEXED WHERE topic_id IN (`+strings.Join(ids, ",")+`) ORDER BY rowid`, container.MaxChunk)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var r row
		if err := rows.Scan(&r.id, &r.topic, &r.nanoseconds, (*sql.RawBytes)(&r.data)); err != nil {
			return err
		}
		if !yield(r) {
			return nil
		}
	}
	return rows.Err()
}
