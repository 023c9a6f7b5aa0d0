package codec_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/codec"
)

type decodedBlock struct {
	codec.Block
	data string
}

// decodeSplit reads the blocks from an offset up to each limit in turn.
func decodeSplit(c codec.Splittable, file io.ReaderAt, size, from int64, limits ...int64) (blocks []decodedBlock, err error) {
	r, err := c.Blocks(file, size, from)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	for len(limits) > 0 {
		block, err := r.Next(limits[0])
		if errors.Is(err, io.EOF) {
			limits = limits[1:]
			continue
		} else if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(r)
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, decodedBlock{block, string(data)})
	}
	return blocks, nil
}

func decodeCut(c codec.Splittable, file []byte, cuts ...int64) (all []decodedBlock, err error) {
	from := int64(0)
	for _, limit := range append(slices.Clip(cuts), math.MaxInt64) {
		blocks, err := decodeSplit(c, bytes.NewReader(file), int64(len(file)), from, limit)
		if err != nil {
			return nil, err
		}
		all, from = append(all, blocks...), limit
	}
	return all, nil
}

func joinBlocks(blocks []decodedBlock) (text []byte) {
	for _, block := range blocks {
		text = append(text, block.data...)
	}
	return text
}

// checkCuts cuts file around each block's start and at the other places given.
func checkCuts(t *testing.T, c codec.Splittable, file, text []byte, places ...int64) []decodedBlock {
	t.Helper()
	if got, err := decompress(c, bytes.NewReader(file)); err != nil || !bytes.Equal(got, text) {
		t.Fatalf("one read gave %d bytes and %v, want %d", len(got), err, len(text))
	}
	want, err := decodeCut(c, file)
	if err != nil || !bytes.Equal(joinBlocks(want), text) || !c.CanSplit(file) {
		t.Fatalf("the blocks are not the text: %v", err)
	}
	for i, block := range want {
		if i == 0 && block.Key != 0 || i > 0 && block.Key < want[i-1].Key+int64(len(want[i-1].data)) {
			t.Errorf("block %d has the key %d", i, block.Key)
		}
		places = append(places, block.Offset)
	}
	var cuts []int64
	for _, place := range append(places, int64(len(file))-10, int64(len(file))-1) {
		cuts = append(cuts, max(1, place-1), max(1, place), place+1)
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	if got, err := decodeCut(c, file, cuts...); err != nil || !slices.Equal(got, want) {
		t.Fatalf("all cuts at once gave %d blocks and %v, want %d", len(got), err, len(want))
	}
	for _, cut := range cuts {
		rest := slices.DeleteFunc(slices.Clone(want), func(b decodedBlock) bool { return b.Offset < cut })
		got, err := decodeSplit(c, bytes.NewReader(file), int64(len(file)), cut, cut, cut+1, cut+100, math.MaxInt64)
		if err != nil || !slices.Equal(got, rest) {
			t.Fatalf("from %d: %d blocks and %v, want %d", cut, len(got), err, len(rest))
		}
	}
	return want
}

// checkDamage truncates file at every length and flips every bit. Only the
// lengths in whole leave a sound file.
func checkDamage(t *testing.T, c codec.Splittable, file, text []byte, whole ...int) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	isDamage := func(err error, size int) bool {
		damage, ok := errors.AsType[*codec.Error](err)
		return ok && damage.Offset >= 0 && damage.Offset <= int64(size)
	}
	for size := range file {
		if slices.Contains(whole, size) {
			continue
		}
		if _, err := decompress(c, bytes.NewReader(file[:size])); !isDamage(err, size) {
			t.Fatalf("%d bytes: %v", size, err)
		}
		for cut := 1 + size%7; cut < size; cut += 7 {
			if _, err := decodeCut(c, file[:size], int64(cut)); !isDamage(err, size) {
				t.Fatalf("%d bytes cut at %d: %v", size, cut, err)
			}
		}
	}
	for bit := range 8 * len(file) {
		flipped := slices.Clone(file)
		flipped[bit/8] ^= 1 << (bit % 8)
		_, wholeErr := decompress(c, bytes.NewReader(flipped))
		for range 3 {
			cuts := []int64{1 + random.Int64N(int64(len(file))), 1 + random.Int64N(int64(len(file)))}
			slices.Sort(cuts)
			blocks, err := decodeCut(c, flipped, cuts...)
			if wholeErr != nil && !isDamage(err, len(file)) || wholeErr == nil && (err != nil || !bytes.Equal(joinBlocks(blocks), text)) {
				t.Fatalf("bit %d, cuts %v: %v, but in one read %v", bit, cuts, err, wholeErr)
			}
		}
	}
}

// A watchedFile counts the bytes read, and fails reads that touch byte bad.
type watchedFile struct {
	data      []byte
	bad, read int64
}

var errBadByte = errors.New("the disk failed")

func (f *watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	if offset <= f.bad && f.bad < offset+int64(len(p)) {
		return 0, errBadByte
	}
	f.read += int64(len(p))
	return bytes.NewReader(f.data).ReadAt(p, offset)
}

func TestBlocksKeepToTheirRangeAndPassOnReadErrors(t *testing.T) {
	for name, c := range map[string]codec.Splittable{"hadoop-big.bz2": codec.Bzip2{}, "bgzip.bgz": codec.Gzip{}} {
		data := fixture(t, "split/"+name)
		size := int64(len(data))
		file := &watchedFile{data: data, bad: -1}
		if blocks, err := decodeSplit(c, file, size, 20, 120); err != nil || len(blocks) > 0 || file.read > 200 {
			t.Errorf("%s: a split of 100 bytes read %d, and gave %d blocks and %v", name, file.read, len(blocks), err)
		}
		for _, from := range []int64{0, 1} {
			_, err := decodeSplit(c, &watchedFile{data: data, bad: size / 2}, size, from, size)
			if _, isDamage := errors.AsType[*codec.Error](err); isDamage || !errors.Is(err, errBadByte) {
				t.Errorf("%s from %d: %v", name, from, err)
			}
		}
	}
}

// fuzzCuts checks that two splits agree with one read, and that with the oracle.
func fuzzCuts(f *testing.F, c codec.Splittable, oracle func(io.Reader) (io.Reader, error), mayRefuse ...string) {
	f.Helper()
	f.Fuzz(func(t *testing.T, file []byte, cut uint16) {
		text, wholeErr := decompress(c, bytes.NewReader(file))
		blocks, err := decodeCut(c, file, 1+int64(cut)%int64(len(file)+1))
		if (err == nil) != (wholeErr == nil) || err == nil && !bytes.Equal(joinBlocks(blocks), text) {
			t.Fatalf("two splits gave %v, and one read %v", err, wholeErr)
		}
		r, err := oracle(bytes.NewReader(file))
		if err != nil {
			return
		}
		want, err := io.ReadAll(r)
		if err != nil || wholeErr != nil && slices.ContainsFunc(mayRefuse, func(cause string) bool { return strings.Contains(wholeErr.Error(), cause) }) {
			return
		}
		if wholeErr != nil || !bytes.Equal(text, want) {
			t.Fatalf("got %d bytes and %v, want %d", len(text), wholeErr, len(want))
		}
	})
}
