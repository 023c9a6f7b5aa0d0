// Package pickle reads and writes the part of Python's pickle format in which records cross
// between Python and the engine.
//
// That is protocol 3 with no memo. Each value is then a run of opcodes that stands alone, so the
// engine can cut a batch into records, and put others together, with no call into Python.
//
// An object of any but the built-in types is a call revive(pickled, kind, standIn). Only Python
// reads the first argument. The other two tell the engine what the object equals.
package pickle

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
)

// The opcodes, by the names that Python's pickletools gives them.
const (
	opProto, opStop, opMark, opGlobal, opReduce         = 0x80, '.', '(', 'c', 'R'
	opNone, opNewTrue, opNewFalse, opBinFloat           = 'N', 0x88, 0x89, 'G'
	opBinInt1, opBinInt2, opBinInt, opLong1, opLong4    = 'K', 'M', 'J', 0x8a, 0x8b
	opBinUnicode, opShortBinBytes, opBinBytes           = 'X', 'C', 'B'
	opEmptyTuple, opTuple1, opTuple2, opTuple3, opTuple = ')', 0x85, 0x86, 0x87, 't'
	opEmptyList, opAppend, opAppends                    = ']', 'a', 'e'
	opEmptyDict, opSetItem, opSetItems                  = '}', 's', 'u'
)

// An operand follows an opcode that pushes a value: size bytes, or as many as a count of that size gives.
type operand struct {
	kind    Kind
	size    uint8
	counted bool
}

var operands = [256]operand{
	opNone: {kind: None}, opNewTrue: {kind: Bool}, opNewFalse: {kind: Bool}, opBinFloat: {Float, 8, false},
	opBinInt1: {Int, 1, false}, opBinInt2: {Int, 2, false}, opBinInt: {Int, 4, false}, opLong1: {Int, 1, true}, opLong4: {Int, 4, true},
	opBinUnicode: {Str, 4, true}, opShortBinBytes: {Bytes, 1, true}, opBinBytes: {Bytes, 4, true},
	opEmptyTuple: {kind: Tuple}, opEmptyList: {kind: List}, opEmptyDict: {kind: Dict},
}

var errMalformed = errors.New("the bytes are not records from Python")

// A Parser finds the values in opcodes, for one goroutine. The zero value is ready to use.
type Parser struct {
	data  []byte
	nodes []node // the first stands for no node
	stack []int32
	marks []mark
}

// A node is a value in data[start:end]. That of an object has its stand-in's kind and contents.
type node struct {
	kind              Kind
	op                byte
	start, end        int32
	from, to          int32 // the operand
	first, last, next int32 // the items of a container are a chain
}

type mark struct{ depth, at int32 }

// Parse returns the values in data as the items of a tuple. They are valid until the next call.
func (p *Parser) Parse(data []byte) (Value, error) {
	if len(data) > math.MaxInt32 {
		return Value{}, errMalformed
	}
	p.data, p.nodes, p.stack, p.marks = data, append(p.nodes[:0], node{}), p.stack[:0], p.marks[:0]
	for at := p.pushAll(0); at != len(data); at = p.pushAll(at) {
		if at > len(data) {
			return Value{}, errMalformed
		} else if at = p.combine(data[at], at); at < 0 {
			return Value{}, errMalformed
		}
	}
	if len(p.marks) > 0 {
		return Value{}, errMalformed
	}
	p.makeTuple(0, 0, len(data))
	return Value{p, p.stack[0]}, nil
}

// pushAll runs the commonest opcodes: those that push a value, and that make a pair. It returns the
// place of the first other one, which is past the end if the data is cut short.
func (p *Parser) pushAll(at int) int {
	data, nodes, stack, floor := p.data, p.nodes, p.stack, p.floor()
	for at < len(data) {
		op, from, made := data[at], at+1, int32(len(nodes))
		operand := &operands[op]
		to := from + int(operand.size)
		if top := len(stack) - 1; op == opTuple2 && top > floor {
			key := &nodes[stack[top-1]]
			key.next = stack[top]
			nodes = append(nodes, node{})
			n := &nodes[made]
			n.kind, n.start, n.end, n.first, n.last = Tuple, key.start, int32(to), stack[top-1], stack[top]
			stack[top-1], stack, at = made, stack[:top], to
			continue
		} else if operand.kind == 0 {
			break
		} else if operand.counted && to <= len(data) {
			size := int(data[from])
			if operand.size == 4 {
				size = int(binary.LittleEndian.Uint32(data[from:]))
			}
			from, to = to, to+size
		}
		nodes, stack = append(nodes, node{}), append(stack, made)
		n := &nodes[made]
		n.kind, n.op, n.start, n.end, n.from, n.to, at = operand.kind, op, int32(at), int32(to), int32(from), int32(to), to
	}
	p.nodes, p.stack = nodes, stack
	return at
}

func (p *Parser) push(kind Kind, op byte, start, from, to int) {
	p.stack, p.nodes = append(p.stack, int32(len(p.nodes))), append(p.nodes, node{})
	n := &p.nodes[len(p.nodes)-1]
	n.kind, n.op, n.start, n.end, n.from, n.to = kind, op, int32(start), int32(to), int32(from), int32(to)
}

// combine runs an opcode that works on the stack. It returns the place of the next, or -1.
func (p *Parser) combine(op byte, at int) (next int) {
	depth, start := len(p.stack), at // of the items
	switch op {
	case opTuple1, opTuple2, opTuple3:
		depth -= int(op-opTuple1) + 1
	case opAppend:
		depth--
	case opSetItem, opReduce:
		depth -= 2
	case opTuple, opAppends, opSetItems:
		if len(p.marks) == 0 {
			return -1
		}
		m := p.marks[len(p.marks)-1]
		depth, start, p.marks = int(m.depth), int(m.at), p.marks[:len(p.marks)-1]
	case opMark:
		p.marks = append(p.marks, mark{int32(depth), int32(at)})
		return at + 1
	case opProto:
		return at + 2
	case opStop:
		return at + 1
	case opGlobal:
		module, rest, _ := bytes.Cut(p.data[at+1:], []byte("\n"))
		name, _, found := bytes.Cut(rest, []byte("\n"))
		if from := at + len(module) + 2; found {
			p.push(Other, op, at, from, from+len(name))
			p.nodes[len(p.nodes)-1].end++ // past the line end
			return from + len(name) + 1
		}
		return -1
	default:
		return -1
	}
	switch floor := p.floor(); {
	case depth < floor:
		return -1
	case op == opTuple:
		p.makeTuple(depth, start, at+1)
	case op >= opTuple1:
		p.makeTuple(depth, int(p.nodes[p.stack[depth]].start), at+1)
	case op == opReduce:
		if !p.call(depth, at+1) {
			return -1
		}
	case depth == floor || !p.isContainer(p.stack[depth-1], op, len(p.stack)-depth):
		return -1
	default:
		p.adopt(p.stack[depth-1], p.stack[depth:])
		p.nodes[p.stack[depth-1]].end, p.stack = int32(at+1), p.stack[:depth]
	}
	return at + 1
}

// floor is the depth of the last mark, below which no opcode may reach.
func (p *Parser) floor() int {
	if len(p.marks) == 0 {
		return 0
	}
	return int(p.marks[len(p.marks)-1].depth)
}

func (p *Parser) isContainer(at int32, op byte, items int) bool {
	if op == opAppend || op == opAppends {
		return p.nodes[at].kind == List
	}
	return p.nodes[at].kind == Dict && items%2 == 0
}

func (p *Parser) makeTuple(depth, start, end int) {
	p.push(Tuple, opTuple, start, end, end)
	top := len(p.stack) - 1
	p.adopt(p.stack[top], p.stack[depth:top])
	p.stack = append(p.stack[:depth], p.stack[top])
}

func (p *Parser) adopt(container int32, items []int32) {
	n := &p.nodes[container]
	for _, item := range items {
		if n.first == 0 {
			n.first = item
		} else {
			p.nodes[n.last].next = item
		}
		n.last = item
	}
}

// call makes one node of a function and its arguments. Any function but revive is a type, such as set.
func (p *Parser) call(depth, end int) (ok bool) {
	n, arguments := &p.nodes[p.stack[depth]], Value{p, p.stack[depth+1]}
	if p.stack, n.end = p.stack[:depth+1], int32(end); string(p.data[n.from:n.to]) != "revive" {
		return n.op == opGlobal
	}
	name := arguments.First().Next()
	kind, found := standInKinds[string(name.Data())]
	standIn := name.Next().node()
	if !found || standIn.kind == 0 || kind[1] != 0 && standIn.kind != kind[1] {
		return false
	}
	start := n.start
	if *n = *standIn; kind[0] != 0 {
		n.kind = kind[0]
	}
	n.start, n.end, n.next = start, int32(end), 0
	return true
}
