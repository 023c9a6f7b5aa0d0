package pickle

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
)

// Opcodes that stand alone. A list is BeginList, its items and EndList. Pair follows two values, and Triple three.
const (
	NoneValue          = "N"
	False, True        = "\x89", "\x88"
	Pair, Triple       = "\x86", "\x87"
	BeginList, EndList = "](", "e"
	Stop               = "."
)

// AppendInt appends an int.
func AppendInt(dst []byte, n int64) []byte {
	if n == int64(int32(n)) {
		return binary.LittleEndian.AppendUint32(append(dst, opBinInt), uint32(n))
	}
	return binary.LittleEndian.AppendUint64(append(dst, opLong1, 8), uint64(n))
}

// AppendBigInt appends an int of any size.
func AppendBigInt(dst []byte, n *big.Int) []byte {
	size := n.BitLen()/8 + 1
	data := new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(8*size))).FillBytes(make([]byte, size))
	slices.Reverse(data)
	return appendCounted(dst, opLong4, data)
}

// AppendFloat appends a float.
func AppendFloat(dst []byte, f float64) []byte {
	return binary.BigEndian.AppendUint64(append(dst, opBinFloat), math.Float64bits(f))
}

// AppendStr appends a str. The text must be UTF-8.
func AppendStr[S string | []byte](dst []byte, text S) []byte {
	return appendCounted(dst, opBinUnicode, text)
}

func appendCounted[S string | []byte](dst []byte, op byte, data S) []byte {
	return append(binary.LittleEndian.AppendUint32(append(dst, op), uint32(len(data))), data...)
}

// AppendObject appends the object that Python makes of a stand-in, which is text.
func AppendObject[S string | []byte](dst []byte, kind string, standIn S) []byte {
	return endObject(AppendStr(beginObject(dst, kind), standIn))
}

func beginObject(dst []byte, kind string) []byte {
	return AppendStr(append(dst, "ctuskless._codec\nrevive\n"+NoneValue...), kind)
}

func endObject(dst []byte) []byte { return append(dst, opTuple3, opReduce) }
