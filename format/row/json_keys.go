package row

import (
	"slices"
	"strings"

	"example.com/tuskless/format/internal/jsonscan"
)

// A jsonKey is a name that a [JSONReader] has met at the top of a row.
type jsonKey struct {
	place    jsonscan.Place // at the end of its value
	selected bool
	column   int // in the last row that had it
	name     string
}

// A jsonShape is the selected keys of a row, in order.
type jsonShape struct {
	keys  []*jsonKey
	names []string
}

// jsonKeys remembers the keys and shapes of rows, so that rows with the same fields
// share their Names. It takes memory in blocks, so that new ones rarely allocate.
type jsonKeys struct {
	fields Selection
	start  jsonKey // comes before a row's first key
	byName map[string]*jsonKey
	byTag  []*jsonKey // by the tag of its place, less one
	guide  jsonscan.Guide
	shapes map[uint64]jsonShape // by a hash of the keys
	row    []*jsonKey           // the current row's shape so far
	last   jsonShape

	size       int // roughly, the bytes remembered
	rowStart   int // size when the current row started
	largestRow int // the most that one row added to size

	text      strings.Builder
	freeKeys  []jsonKey
	freeLists []*jsonKey
	freeNames []string
}

// startRow forgets everything if the selection is new, or if too much is remembered.
func (t *jsonKeys) startRow(fields Selection) {
	const maxSize = 1 << 20
	t.largestRow = max(t.largestRow, t.size-t.rowStart)
	if t.size+t.guide.Size() > maxSize+2*t.largestRow || !SameNames(fields, t.fields) || (fields == nil) != (t.fields == nil) {
		clear(t.byName)
		clear(t.shapes)
		clear(t.byTag)
		t.guide.Forget()
		*t = jsonKeys{fields: fields, byName: t.byName, byTag: t.byTag[:0], guide: t.guide, shapes: t.shapes}
	}
	t.row, t.rowStart = t.row[:0], t.size
}

func (t *jsonKeys) find(name []byte) *jsonKey {
	if key := t.byName[string(name)]; key != nil {
		return key
	}
	if t.byName == nil {
		t.byName, t.shapes = map[string]*jsonKey{}, map[uint64]jsonShape{}
	}
	key := &takeFromBlock(&t.freeKeys, 1)[0]
	t.byTag = append(t.byTag, key)
	key.name, key.place.Tag = t.keep(name), int32(len(t.byTag))
	_, key.selected = t.fields.Field(key.name)
	t.byName[key.name] = key
	t.size += 128 + len(name)
	return key
}

func (t *jsonKeys) keep(text []byte) string {
	if t.text.Cap()-t.text.Len() < len(text) {
		t.text.Reset()
		t.text.Grow(max(len(text), 4096))
	}
	t.text.Write(text)
	return t.text.String()[t.text.Len()-len(text):]
}

// addToRow gives key a column, unless the row already has it.
func (t *jsonKeys) addToRow(key *jsonKey) (added bool) {
	if key.column < len(t.row) && t.row[key.column] == key {
		return false
	}
	key.column, t.row = len(t.row), append(t.row, key)
	return true
}

func (t *jsonKeys) rowNames() []string {
	if !slices.Equal(t.row, t.last.keys) {
		t.last = t.findShape()
	}
	return t.last.names
}

func (t *jsonKeys) findShape() jsonShape {
	var hash uint64
	for _, key := range t.row {
		hash = (hash + uint64(key.place.Tag)) * 0x9e3779b97f4a7c15
	}
	shape := t.shapes[hash]
	if !slices.Equal(t.row, shape.keys) {
		shape = jsonShape{takeFromBlock(&t.freeLists, len(t.row)), takeFromBlock(&t.freeNames, len(t.row))}
		for i, key := range t.row {
			shape.keys[i], shape.names[i] = key, key.name
		}
		t.shapes[hash] = shape
		t.size += 64 + 24*len(t.row)
	}
	return shape
}

// takeFromBlock cuts n elements from *free, which it replaces if it is too short.
func takeFromBlock[T any](free *[]T, n int) []T {
	if len(*free) < n {
		*free = make([]T, min(32*n, n+1024))
	}
	taken := (*free)[:n:n]
	*free = (*free)[n:]
	return taken
}
