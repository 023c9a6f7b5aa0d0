package keys

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"example.com/tuskless/internal/hadoop/formats"
	"example.com/tuskless/internal/hadoop/seqfile"
	"example.com/tuskless/internal/hadoop/settings"
	"example.com/tuskless/internal/hadoop/writable"
	"example.com/tuskless/storage"
)

const (
	pathSetting    = "mapreduce.totalorderpartitioner.path"
	naturalSetting = "mapreduce.totalorderpartitioner.naturalorder"
)

// ranges are those of TotalOrderPartitioner.
type ranges struct {
	// Cuts begin each range but the first, in the form of [Rules.rangeOrder].
	Cuts [][]byte
	// Natural looks keys up in their class's order, whatever the comparator.
	Natural bool
}

func (r ranges) partition(key []byte, _ int) int {
	partition, isCut := slices.BinarySearchFunc(r.Cuts, key, bytes.Compare)
	if isCut {
		partition++
	}
	return partition
}

// rangeOrder is the order in which keys are looked up among the cut points.
func (r *Rules) rangeOrder() keyFunc {
	if r.Sorter == byFields && !r.Ranges.Natural {
		return r.fieldOrder()
	}
	classOrder := r.Keys.SortKey()
	if classOrder == nil {
		return nil
	}
	return func() func(dst, key []byte) []byte {
		appendSortKey := classOrder()
		return func(dst, key []byte) []byte { return append(appendSortKey(dst, key), r.Keys.Get(key).Data...) }
	}
}

// A Locator finds the file that tasks would know by a name.
type Locator = func(name string) (storage.FS, string)

// ReadCuts reads and checks the cut points, if the partitioner needs them.
func (r *Rules) ReadCuts(ctx context.Context, values settings.Values, reducers int, locate Locator) error {
	if r.Partitioner != byRanges || reducers <= 1 {
		return nil
	}
	natural, err := values.Bool(naturalSetting, true)
	if err != nil {
		return err
	}
	fsys, path := locate(cmp.Or(values.String(pathSetting, ""), "_partition.lst"))
	keys, err := r.readKeys(ctx, fsys, path, reducers-1)
	if err == nil {
		r.Ranges.Natural = natural && r.Keys.Get(keys[0]).Class.HoldsBytes()
		err = r.setCuts(keys)
	}
	if err != nil {
		return fmt.Errorf("TotalOrderPartitioner's cut points, in the SequenceFile %s (see %s): %w", path, pathSetting, err)
	}
	return nil
}

func (r *Rules) readKeys(ctx context.Context, fsys storage.FS, path string, count int) (keys [][]byte, err error) {
	if path, err = fsys.Abs(path); err != nil {
		return nil, err
	}
	file, err := fsys.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	records, err := seqfile.Open(file, info.Size, nil)
	if err != nil {
		return nil, err
	}
	records.Select(0, info.Size, 0)
	class := writable.ByName(records.KeyClass)
	for len(keys) <= count {
		data, _, err := records.Next()
		if err == io.EOF {
			break
		} else if err = cmp.Or(err, class.Check(data)); err != nil {
			return nil, err
		}
		if class.HoldsBytes() {
			data = class.Payload(data)
		}
		key, ok := r.Keys.Put(formats.Writable{Class: class, Data: bytes.Clone(data)})
		if !ok || class == writable.Unknown {
			return nil, fmt.Errorf("they are of %s, and the job's keys of %v", records.KeyClass, r.Keys)
		}
		keys = append(keys, key)
	}
	switch {
	case len(keys) < count:
		return nil, fmt.Errorf("%d reducers need %d, and it has %d", count+1, count, len(keys))
	case len(keys) > count:
		return nil, fmt.Errorf("%d reducers need %d, and it has more", count+1, count)
	}
	return keys, nil
}

func (r *Rules) setCuts(keys [][]byte) error {
	r.Ranges.Cuts = slices.Clone(keys)
	if order := r.rangeOrder(); order != nil {
		appendCut := order()
		for i, key := range keys {
			r.Ranges.Cuts[i] = appendCut(nil, key)
		}
	}
	for i := 1; i < len(keys); i++ {
		if bytes.Compare(r.Ranges.Cuts[i-1], r.Ranges.Cuts[i]) < 0 {
			continue
		}
		var advice string
		if r.Sorter == byFields && r.Ranges.Natural {
			advice = " in byte order; for the comparator's order, give -D " + naturalSetting + "=false"
		}
		return fmt.Errorf("%.200q does not come before %.200q%s",
			r.Keys.Get(keys[i-1]).AppendString(nil), r.Keys.Get(keys[i]).AppendString(nil), advice)
	}
	return nil
}
