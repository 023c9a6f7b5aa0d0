package parquet

import (
	"bytes"
	"cmp"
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
	for len(values) > 0 {
		var value []byte
		value, values = cutValue(values, c.width)
		if c.order.less(value, low) {
			low = value
		} else if c.order.less(high, value) {
			high = value
		}
	}
	b.low, b.high = bytes.Clone(low[:min(len(low), maxBound+1)]), bytes.Clone(high[:min(len(high), maxBound+1)])
}

// less puts NaN before all other floats.
func (o sortOrder) less(a, b []byte) bool {
	switch o {
	case signedOrder:
		return storedInt(a) < storedInt(b)
	case unsignedOrder:
		return uint64(storedInt(a)) < uint64(storedInt(b))
	case floatOrder:
		return cmp.Less(storedFloat(a), storedFloat(b))
	case decimalOrder:
		if a[0] != b[0] {
			return int8(a[0]) < int8(b[0])
		}
	}
	return bytes.Compare(a, b) < 0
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
