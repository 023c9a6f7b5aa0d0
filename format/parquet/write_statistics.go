package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
)

// A sortOrder says how a column's stored values compare.
type sortOrder uint8

const (
	signedOrder sortOrder = iota
	unsignedOrder
	floatOrder
	bytesOrder
	decimalOrder // big-endian two's complement
)

// maxBound is the size of the longest minimum or maximum that is written.
const maxBound = 256

// bounds are the least and greatest values of a column chunk.
type bounds struct {
	low, high []byte // cut after maxBound+1 bytes; nil before the first value
}

func (b *bounds) add(c *outputColumn, values []byte) {
	if len(values) == 0 {
		return
	}
	low, high := b.low, b.high
	if low == nil {
		low, _ = cutValue(values, c.width)
		high = low
	}
	if c.order == signedOrder && c.width == 8 {
		values = extremeInts(values)
	}
	for lowRank, highRank := c.order.rank(low), c.order.rank(high); len(values) > 0; {
		var value []byte
		value, values = cutValue(values, c.width)
		if rank := c.order.rank(value); rank < lowRank || rank == lowRank && c.order >= bytesOrder && bytes.Compare(value, low) < 0 {
			low, lowRank = value, rank
		} else if rank > highRank || rank == highRank && c.order >= bytesOrder && bytes.Compare(value, high) > 0 {
			high, highRank = value, rank
		}
	}
	b.low, b.high = bytes.Clone(low[:min(len(low), maxBound+1)]), bytes.Clone(high[:min(len(high), maxBound+1)])
}

// extremeInts returns the least and the greatest of some int64s, which are the commonest values.
func extremeInts(values []byte) []byte {
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for ; len(values) >= 8; values = values[8:] {
		n := int64(binary.LittleEndian.Uint64(values))
		low, high = min(low, n), max(high, n)
	}
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(low)), uint64(high))
}

// rank returns a number that sorts as value does. Bytes and decimals of one rank are in the order of their bytes.
// NaN comes before all other floats.
func (o sortOrder) rank(value []byte) (rank uint64) {
	const signBit = 1 << 63
	switch {
	case o == signedOrder:
		return uint64(storedInt(value)) ^ signBit
	case o == unsignedOrder:
		return uint64(storedInt(value))
	case o == floatOrder:
		f := storedFloat(value)
		if rank = math.Float64bits(f); math.IsNaN(f) {
			return 0
		}
		return rank ^ (uint64(int64(rank)>>63) | signBit)
	case len(value) >= 8:
		rank = binary.BigEndian.Uint64(value)
	default:
		for i, c := range value {
			rank |= uint64(c) << (56 - 8*i)
		}
	}
	if o == decimalOrder {
		rank ^= signBit
	}
	return rank
}

func storedFloat(value []byte) float64 {
	if len(value) == 4 {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(value)))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(value))
}

// forFooter returns the exact bounds, or none. A chunk with a NaN has none, since
// engines that put NaN above all numbers would wrongly skip it.
func (b *bounds) forFooter(order sortOrder) (low, high []byte) {
	if b.low == nil || max(len(b.low), len(b.high)) > maxBound || order == floatOrder && math.IsNaN(storedFloat(b.low)) {
		return nil, nil
	}
	const signBit = 0x80 // the format asks for -0 as a minimum and +0 as a maximum
	if order == floatOrder && storedFloat(b.low) == 0 {
		b.low[len(b.low)-1] = signBit
	}
	if order == floatOrder && storedFloat(b.high) == 0 {
		clear(b.high)
	}
	return b.low, b.high
}
