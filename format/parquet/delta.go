package parquet

// maxDeltaBlock is far above the 128 to 2048 values that writers put in a block.
const maxDeltaBlock = 1 << 20

// A deltas decodes DELTA_BINARY_PACKED: a first integer, and then blocks of
// differences. Each block is cut into miniblocks, which are bit-packed.
type deltas struct {
	cursor
	left                     int // how many integers have yet to be read
	miniblocks, perMiniblock int
	started                  bool
	last, least              int64  // the latest integer, and the block's least difference
	widths                   []byte // of the block's further miniblocks
	packed                   packedInts[int64]
}

// reset starts on data, which must have no more than most integers.
func (d *deltas) reset(data []byte, most int) {
	*d = deltas{cursor: cursor{data: data}}
	if len(data) == 0 { // a page of nulls may have no header
		return
	}
	perBlock, miniblocks, count := d.uvarint(), d.uvarint(), d.uvarint()
	d.last = d.varint()
	if perBlock > maxDeltaBlock || miniblocks == 0 || miniblocks > perBlock || perBlock%(8*miniblocks) != 0 || count > uint64(most) {
		d.fail(damaged("the header of its delta encoding is wrong"))
		return
	}
	d.left, d.miniblocks, d.perMiniblock = int(count), int(miniblocks), int(perBlock/miniblocks)
}

func (d *deltas) read(dst []int64) error {
	if d.left -= len(dst); d.left < 0 {
		d.fail(errShort)
	}
	if !d.started && len(dst) > 0 {
		d.started, dst[0], dst = true, d.last, dst[1:]
	}
	for len(dst) > 0 && d.err == nil {
		if d.packed.left == 0 {
			d.nextMiniblock()
			continue
		}
		n, last := d.packed.read(dst), d.last
		for i, difference := range dst[:n] {
			last += d.least + difference
			dst[i] = last
		}
		dst, d.last = dst[n:], last
	}
	return d.err
}

func (d *deltas) nextMiniblock() {
	if len(d.widths) == 0 {
		d.least = d.varint()
		if d.widths = d.take(uint64(d.miniblocks)); d.err != nil {
			return
		}
	}
	width := int(d.widths[0])
	if d.widths = d.widths[1:]; width > 64 {
		d.fail(damaged("a difference has %d bits", width))
		return
	}
	d.packed.reset(d.take(uint64(min(d.perMiniblock*width/8, len(d.data)))), width, d.perMiniblock)
}

// resetLengths is reset for the lengths of byte arrays. It reads them once into scratch,
// to return the longest and the data that follows them.
func (d *deltas) resetLengths(data []byte, most int, scratch []int64) (longest int, rest []byte, err error) {
	for d.reset(data, most); d.left > 0 && d.err == nil; {
		lengths := scratch[:min(d.left, len(scratch))]
		_ = d.read(lengths) // the error stays in d.err
		for _, length := range lengths {
			longest = max(longest, int(uint32(length)))
		}
	}
	rest, err = d.data, d.err
	d.reset(data, most)
	return longest, rest, err
}
