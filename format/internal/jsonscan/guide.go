package jsonscan

import "bytes"

// A Guide teaches steps to places. The zero value is ready to use.
//
// Where names are data, as in a map, few steps are ever taken again. So lessons are paid for by
// the fields that had to be read without one, and can add only a fraction to their time.
type Guide struct {
	inner map[innerPlace]*Place
	free  []step
	debt  int
	size  int
	lesson
}

// An innerPlace is the end of a member of the list or object that ends at outer.
type innerPlace struct {
	outer *Place
	name  string // in its quotes; empty in a list
}

// A lesson is the state of [Guide.Teach].
type lesson struct {
	scanner Scanner
	text    []byte
	at      *Place
	done    int // the index of at
	start   int // of the field's value
}

const (
	stepCost  = 32 // in fields
	mostDebt  = 4096 * stepCost
	mostSteps = 16 // from one place
)

// Size returns roughly how many bytes the steps take.
func (g *Guide) Size() int { return g.size }

// Forget is for when the caller drops all its places.
func (g *Guide) Forget() {
	clear(g.inner)
	g.free, g.size = nil, 0
}

// Teach shows the way from one place, at index i of text, over the next field of the row to
// that field's place. The field's value is text[start:end], and must have been found valid.
// No step has an LF, so a walk stays in its line.
func (g *Guide) Teach(from, to *Place, text []byte, i, start, end int) {
	if g.debt = max(g.debt-1, 0); g.debt > mostDebt/2 || bytes.IndexByte(text[i:end], '\n') >= 0 {
		return
	}
	g.text, g.at, g.done, g.start = text, from, i, start
	if g.value(start, to) != Failed && end > g.done {
		g.stepTo(end, to, false)
	}
	g.text, g.scanner.NonFinite = nil, g.scanner.NonFinite[:0]
}

// value passes over the value at i, which ends at place, and teaches the steps up to its last scalar.
func (g *Guide) value(i int, place *Place) (end int) {
	opener := g.text[i]
	if opener != '{' && opener != '[' {
		g.stepTo(i, place, true)
		g.done = g.scanner.Value(g.text, i, 0)
		return g.done
	}
	i, c := Next(g.text, i+1)
	for c != opener+2 {
		var name []byte
		if opener == '{' {
			nameEnd, end, _ := g.scanner.Key(g.text, i)
			name = g.text[i:nameEnd]
			i, _ = Next(g.text, end)
		}
		if g.debt += stepCost; g.debt > mostDebt {
			return Failed
		} else if i = g.value(i, g.placeIn(place, name)); i < 0 {
			return Failed
		}
		if i, c = Next(g.text, i); c == ',' {
			i, _ = Next(g.text, i+1)
		}
	}
	return i + 1
}

func (g *Guide) placeIn(outer *Place, name []byte) *Place {
	place := g.inner[innerPlace{outer, string(name)}]
	if place == nil {
		if g.inner == nil {
			g.inner = map[innerPlace]*Place{}
		}
		place = new(Place)
		g.inner[innerPlace{outer, string(name)}] = place
		g.size += 64 + len(name)
	}
	return place
}

// stepTo teaches the text up to end. If that is long, it takes several steps.
func (g *Guide) stepTo(end int, to *Place, scalar bool) {
	for end-g.done > stepText || end-g.done == stepText && scalar {
		g.step(stepText, nil, false)
	}
	g.step(end-g.done, to, scalar)
}

// step takes the step over the next size bytes, and adds it if it is new. If to is nil, it leads to a place of its own.
func (g *Guide) step(size int, to *Place, scalar bool) {
	taught := step{mask: 1<<size - 1, size: uint8(size), scalar: scalar}
	copy(taught.text[:], g.text[g.done:g.done+size])
	if at := g.start - g.done; 0 <= at && (at < size || at == size && scalar) {
		taught.opens, taught.valueAt = true, uint8(at)
	}
	link, count := &g.at.first, 0
	for ; *link != nil && ((*link).text != taught.text || (*link).scalar != scalar); link = &(*link).other {
		count++
	}
	if *link == nil {
		if count == mostSteps { // the rows may have changed for good
			link = &g.at.first
		}
		if taught.to = to; to == nil {
			taught.to = new(Place)
		}
		taught.tag, taught.wanted = taught.to.Tag, taught.to.Wanted
		if len(g.free) == 0 {
			g.free = make([]step, 16)
		}
		g.free[0] = taught
		*link, g.free = &g.free[0], g.free[1:]
		g.size += 80
	}
	g.at, g.done, g.debt = (*link).to, g.done+size, g.debt+stepCost
}
