// Package snapshot stores what depthwatch remembers: snapshots, pins, rules, notes and conversations.
//
// A [Store] is a private folder, and Redis as well when one is named. Its records are immutable and
// ordered by a logical counter, so two machines merge by union and never compare their clocks. A
// write is on disk before it is acknowledged, and reaches Redis then or later. Trouble with Redis
// fails no call that the disk can answer: it is told by [Store.Warnings]. A context ends the wait
// for Redis or a lock, never the work on disk, so a caller's deadline should leave time for that.
//
// The live state is never read from disk. The sidecar holds it in a [live.Tracker], and other
// processes get it through the package client.
package snapshot
