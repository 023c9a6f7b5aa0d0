package pickle

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
)

// A Kind is a type of Python's, or the one that an object stands in for. The zero Kind is no value.
type Kind uint8

// The kinds, and what gives the contents of each.
const (
	None     Kind = iota + 1
	Bool          // Int
	Int           // Int or BigInt
	Float         // Float
	Decimal       // Data, as str spells it
	Fraction      // Data, such as 1/3
	Str           // Data
	Bytes         // Data
	Date          // Int counts days from 1970
	DateTime      // two items: seconds from 1970, and nanoseconds
	Instant       // a DateTime that has a zone, in UTC
	Tuple         // items
	List          // items
	Dict          // items: a key, its value, and so on
	Other         // Data names the type
)

var kindNames = [...]string{"", "NoneType", "bool", "int", "float", "Decimal", "Fraction", "str", "bytes", "date", "datetime", "datetime", "tuple", "list", "dict"}

// standInKinds has, for each kind that revive is given, that of the object and that of its stand-in.
var standInKinds = map[string][2]Kind{
	"plain": {}, "decimal": {Decimal, Str}, "fraction": {Fraction, Str}, "other": {Other, Str},
	"date": {Date, Int}, "datetime": {DateTime, Tuple}, "instant": {Instant, Tuple},
}

// A Value is borrowed from its [Parser].
type Value struct {
	parser *Parser
	at     int32
}

func (v Value) node() *node { return &v.parser.nodes[v.at] }

// Kind returns zero after a container's last item.
func (v Value) Kind() Kind { return v.node().kind }

// First returns a container's first item.
func (v Value) First() Value { return Value{v.parser, v.node().first} }

// Next returns the item after v.
func (v Value) Next() Value { return Value{v.parser, v.node().next} }

// Pair returns the items of a tuple or list that has two.
func (v Value) Pair() (key, value Value, ok bool) {
	n := v.node()
	return Value{v.parser, n.first}, Value{v.parser, n.last}, n.kind-Tuple <= List-Tuple && n.first != 0 && v.parser.nodes[n.first].next == n.last
}

// Opcodes returns the bytes that make v again.
func (v Value) Opcodes() []byte {
	n := v.node()
	return v.parser.data[n.start:n.end]
}

// Data returns the contents of text or bytes.
func (v Value) Data() []byte {
	n := v.node()
	return v.parser.data[n.from:n.to]
}

// TypeName returns Python's name for v's type.
func (v Value) TypeName() string {
	if v.Kind() == Other {
		return string(v.Data())
	}
	return kindNames[v.Kind()]
}

// Int returns a bool or an integer, unless it is too large.
func (v Value) Int() (n int64, ok bool) {
	data, op := v.Data(), v.node().op
	switch op {
	case opBinInt1:
		return int64(data[0]), true
	case opNewTrue:
		return 1, true
	}
	for _, b := range slices.Backward(data) {
		n = n<<8 | int64(b)
	}
	if op == opBinInt2 || len(data) > 8 {
		return n, len(data) <= 8
	}
	unused := 64 - 8*len(data)
	return n << unused >> unused, true
}

// Float returns a float.
func (v Value) Float() float64 { return math.Float64frombits(binary.BigEndian.Uint64(v.Data())) }

// Rat returns an integer, a Decimal or a Fraction, or nil if its exponent is past a million.
func (v Value) Rat() *big.Rat {
	if v.Kind() == Decimal || v.Kind() == Fraction {
		r, _ := new(big.Rat).SetString(string(v.Data()))
		return r
	} else if n, ok := v.Int(); ok {
		return big.NewRat(n, 1)
	}
	data := slices.Clone(v.Data())
	slices.Reverse(data)
	n := new(big.Int).SetBytes(data)
	if data[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return new(big.Rat).SetInt(n)
}
