package bzip2

import (
	"errors"
	"io"
	"math/bits"
	"slices"
)

// maxStoredSize is above the size of a block whose every code is of the longest.
const maxStoredSize = 3 << 20

// search reads the symbols of the first block from r.from on and below limit.
func (r *Reader) search(limit int64) error {
	for end := min(limit, r.size); r.from < end; {
		next := min(end, r.from+scanSize)
		found, err := r.scanner.scan(r.file, r.size, r.from, next)
		if err != nil {
			return err
		}
		if len(found) == 0 {
			r.from = next
			continue
		}
		position := found[0].position
		if err = r.join(position); !isDamage(err) {
			return err
		}
		// This is a false marker or a damaged block. Only a reader that comes
		// from an earlier block can tell which.
		if err = r.joinBefore(position, err); err != nil {
			return err
		}
		for err == nil {
			err = r.step(r.from)
		}
		if err != io.EOF {
			return err
		}
		return r.step(limit)
	}
	return io.EOF
}

// join reads the symbols of the block at position, and goes on from there.
func (r *Reader) join(position int64) error {
	if err := r.tryBlock(position); err != nil {
		return err
	}
	r.state, r.start, r.stream = inStream, position, stream{joined: position}
	r.stream.add(r.block.crc)
	return nil
}

// joinBefore joins at the last sound block before position, or at the start of
// the file. If neither is near enough to hold position, it returns damage.
func (r *Reader) joinBefore(position int64, damage error) error {
	floor := max(0, position/8-maxStoredSize)
	joined, err := r.backwards(floor, position, func(c candidate) (bool, error) { return passes(r.join(c.position)) })
	switch {
	case joined || err != nil:
		return err
	case floor > 0:
		return damage
	}
	r.seek(0)
	r.state = beforeFile
	return nil
}

// earlierBlocksSumTo reports whether the stream's blocks before the place where
// the reader joined it have the combined CRC want. At first it takes every
// marker for a block, and it looks closer only while the sum is wrong.
func (r *Reader) earlierBlocksSumTo(want uint32) (bool, error) {
	defer r.seek(r.in.position())
	for _, try := range []func(int64) error{func(int64) error { return nil }, r.tryHeader, r.tryBlock} {
		var sum uint32
		var blocks int
		// The joined block adds nothing, but it may be the stream's first.
		whole, err := r.backwards(0, r.stream.joined+1, func(c candidate) (bool, error) {
			if c.position == r.stream.joined {
				return c.first, nil
			}
			if ok, err := passes(try(c.position)); !ok {
				return false, err
			}
			sum ^= bits.RotateLeft32(c.crc, blocks)
			blocks++
			return c.first, nil
		})
		if err != nil || whole && sum == want {
			return err == nil, err
		}
	}
	return false, nil
}

// backwards visits the candidates from before position down to the offset
// floor, and reports whether visit stopped it by returning true.
func (r *Reader) backwards(floor, position int64, visit func(candidate) (bool, error)) (bool, error) {
	for end := position/8 + 1; end > floor; end -= scanSize {
		found, err := r.scanner.scan(r.file, r.size, max(floor, end-scanSize), end)
		if err != nil {
			return false, err
		}
		for _, c := range slices.Backward(found) {
			if c.position >= position {
				continue
			}
			if stop, err := visit(c); stop || err != nil {
				return stop, err
			}
		}
	}
	return false, nil
}

func (r *Reader) seek(position int64) {
	r.in.reset(io.NewSectionReader(r.file, position/8, r.size-position/8), position)
}

func (r *Reader) tryHeader(position int64) error {
	r.seek(position)
	return r.block.readHeader(&r.in)
}

// tryBlock checks that what is at position has a block's form and ends at a
// marker, which does not happen by chance.
func (r *Reader) tryBlock(position int64) error {
	r.seek(position)
	if err := r.readBlock(); err != nil {
		return err
	}
	if marker := r.in.peek(markerBits); marker != blockMarker && marker != endMarker {
		r.in.read(markerBits)
		return r.in.check(errMarker)
	}
	return nil
}

func isDamage(err error) bool {
	_, ok := errors.AsType[*Damage](err)
	return ok
}

// passes turns damage into false, and keeps other errors.
func passes(err error) (bool, error) {
	if isDamage(err) {
		return false, nil
	}
	return err == nil, err
}
