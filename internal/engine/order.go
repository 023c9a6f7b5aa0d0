package engine

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"io"

	"example.com/tuskless/internal/fileio"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

// An order tells workers how to run one stage. In storage it is a table of
// offsets, the order itself, and then one assignment for each batch, so that a
// worker reads only its own.
type order struct {
	Recipe   Recipe
	Settings Settings
	Plan     plan
	Stage    progress.Stage
	Inputs   []*outcome // the map outputs that won
}

// An assignment is one worker's part of an order.
type assignment struct {
	Batch  batch
	Splits []Split
}

const offsetSize = 8

func (r *remote) writeOrder(ctx context.Context, path string, s *stage) error {
	head := order{Recipe: r.Recipe, Settings: r.workerSettings(), Plan: *r.plan, Stage: s.name}
	if s.name == progress.Reduce {
		head.Plan.Cuts = nil
	}
	for _, done := range s.inputs {
		head.Inputs = append(head.Inputs, &outcome{File: done.File, Size: done.Size})
	}
	start := uint64(len(s.batches)+2) * offsetSize
	offsets := binary.BigEndian.AppendUint64(nil, start)
	var sections bytes.Buffer
	for i := range 1 + len(s.batches) {
		var section any = head
		if i > 0 {
			section = r.assignment(s, s.batches[i-1])
		}
		if err := gob.NewEncoder(&sections).Encode(section); err != nil {
			return err
		}
		offsets = binary.BigEndian.AppendUint64(offsets, start+uint64(sections.Len()))
	}
	return fileio.Write(ctx, r.Storage, path, io.MultiReader(bytes.NewReader(offsets), &sections))
}

func (r *remote) assignment(s *stage, b batch) assignment {
	if s.name == progress.Reduce {
		return assignment{Batch: b}
	}
	own := assignment{Batch: b}
	for _, split := range r.plan.splits[b.First:b.End].all() {
		own.Splits = append(own.Splits, split)
	}
	return own
}

func readOrder(ctx context.Context, fsys storage.FS, path string, index int) (head order, own assignment, err error) {
	file, err := fsys.Open(ctx, path)
	if err != nil {
		return head, own, err
	}
	defer file.Close()
	if err = readSection(file, 0, &head); err == nil {
		err = readSection(file, 1+index, &own)
	}
	if err != nil {
		err = fmt.Errorf("reading the plan %s: %w", path, err)
	}
	return head, own, err
}

func readSection(file storage.File, section int, into any) error {
	var offsets [2 * offsetSize]byte
	if _, err := file.ReadAt(offsets[:], int64(section)*offsetSize); err != nil {
		return err
	}
	start, end := binary.BigEndian.Uint64(offsets[:]), binary.BigEndian.Uint64(offsets[offsetSize:])
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if start > end || end > uint64(info.Size) {
		return fmt.Errorf("it has no section %d", section)
	}
	encoded := make([]byte, end-start)
	if n, err := file.ReadAt(encoded, int64(start)); n < len(encoded) {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(encoded)).Decode(into)
}
