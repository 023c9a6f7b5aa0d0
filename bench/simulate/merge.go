package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"

	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/storage"
)

const (
	// workerLane is the shuffle's share of a worker's default memory.
	workerLane = 384 << 20
	// The reducer gets the output of one map task in this many.
	thinning = 8
)

// merge counts one reducer's reads, where the shuffle is as large as the input and
// does not compress.
func merge(ctx context.Context, tasks int) error {
	const partition = 1
	newScratch := func() (storage.Scratch, error) { return storage.NewScratch(storage.Local{}, storage.TempFolder()) }
	lane, store := shuffle.NewLane(workerLane, newScratch), shuffle.NewStore(new(shuffle.Quota), newScratch)
	defer store.Close()
	defer lane.Close()
	collector := lane.Collect(shuffle.Spec{Partitions: reducers, Partition: func([]byte) int { return partition }}, store)
	record, random := make([]byte, 100), rand.NewChaCha8([32]byte{})
	for range files * fileSize / tasks / reducers / len(record) {
		_, _ = random.Read(record)
		if err := collector.Add(record[:10], record[10:]); err != nil {
			return err
		}
	}
	var encoded bytes.Buffer
	runs, err := collector.Finish()
	if err == nil {
		_, err = lane.WriteFile(ctx, &encoded, runs)
	}
	if err != nil {
		return err
	}

	file := &countedFile{Reader: bytes.NewReader(encoded.Bytes())}
	runs = make([]*shuffle.Run, tasks/thinning)
	for i := range runs {
		runs[i] = shuffle.OpenFile(file, file.Size(), reducers)
	}
	narrowed, err := lane.Narrow(ctx, runs, partition, shuffle.Range{})
	if err != nil {
		return err
	}
	sorted, err := lane.Merge(narrowed, partition, shuffle.Range{})
	if err != nil {
		return err
	}
	for sorted.Next() {
		// Reading it all is the point.
	}
	if err := sorted.Err(); err != nil {
		return err
	}
	all := float64(tasks) / float64(len(runs)) * reducers / 1e6
	fmt.Printf("the shuffle makes %.0f million reads of an index, and %.0f million of data, of %.2f MB on average\n",
		all*float64(file.small.Load()), all*float64(file.large.Load()), float64(file.bytes.Load())/float64(file.large.Load())/1e6)
	return nil
}

type countedFile struct {
	*bytes.Reader
	small, large, bytes atomic.Int64
}

func (f *countedFile) ReadAt(p []byte, offset int64) (int, error) {
	if len(p) <= 64 {
		f.small.Add(1)
	} else {
		f.large.Add(1)
		f.bytes.Add(int64(len(p)))
	}
	return f.Reader.ReadAt(p, offset)
}
