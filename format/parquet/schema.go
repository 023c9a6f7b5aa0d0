package parquet

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"example.com/tuskless/format/row"
)

// A fileSchema is a file's tree of fields.
type fileSchema struct {
	root   *node
	leaves []*leaf
}

// A node is a field, or a part of one, as a row shows it: the groups that Parquet puts
// around the elements of a list or map are gone.
type node struct {
	name     string
	kind     row.Kind // Object, List or Map, unless the node has a leaf
	leaf     *leaf
	children []*node
	required bool
	// levels are those of a value that is not null. An element of a list or map has one
	// more of each.
	levels
}

// levels count the optional and the repeated fields on the way to a value.
type levels struct{ definition, repetition int32 }

// A leaf is a field that is stored as a column.
type leaf struct {
	number int
	path   string
	stored format.Type
	size   int // of a stored value in bytes; zero for BOOLEAN and BYTE_ARRAY
	levels
	typ     row.Type
	convert conversion // nil if a stored value is the row's
}

// mayHave reports whether so many rows can have so many entries, nulls included.
func (l *leaf) mayHave(entries, rows int64) bool {
	return entries == rows || entries > rows && l.repetition > 0
}

func (s *fileSchema) leavesStoredAs(stored format.Type) (leaves []*leaf) {
	for _, leaf := range s.leaves {
		if leaf.stored == stored {
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}

// An element is a field as the footer lists it.
type element struct {
	format.SchemaElement
	children []*element
	leaf     *leaf
	levels
}

func (e *element) repeated() bool { return e.RepetitionType.V == format.Repeated }

// marked reports whether the element has the given annotation, in its new or old form.
func marked[T format.LogicalTypeValue](e *element, old ...deprecated.ConvertedType) bool {
	_, is := e.LogicalType.Value.(T)
	return is || e.ConvertedType.Valid && slices.Contains(old, e.ConvertedType.V)
}

type schemaParser struct {
	fileSchema
	next func() (format.SchemaElement, error)
}

// parseSchema builds the tree from its elements, which next gives depth first.
func parseSchema(next func() (format.SchemaElement, error)) (*fileSchema, error) {
	first, err := next()
	if err != nil {
		return nil, err
	}
	p, root := &schemaParser{next: next}, &element{SchemaElement: first}
	if err := p.parseChildren(root, "", 0); err != nil {
		return nil, err
	}
	if p.root = objectOf(root); p.root.depth() > row.MaxDepth+1 {
		return nil, errTooDeep
	}
	return &p.fileSchema, nil
}

var errTooDeep = fmt.Errorf("the schema is nested more than %d deep", row.MaxDepth)

func (p *schemaParser) parseChildren(parent *element, prefix string, depth int) (err error) {
	if depth > 2*row.MaxDepth { // a list takes two groups
		return errTooDeep
	}
	for range parent.NumChildren.V {
		e := &element{levels: parent.levels}
		if e.SchemaElement, err = p.next(); err != nil {
			return err
		}
		if e.RepetitionType.V != format.Required {
			e.definition++
		}
		if e.repeated() {
			e.repetition++
		}
		switch path := prefix + e.Name; {
		case !utf8.ValidString(e.Name):
			err = damaged("the name %q is not UTF-8", path)
		case e.NumChildren.V > 0:
			err = p.parseChildren(e, path+".", depth+1)
		case len(p.leaves) == row.MaxFields:
			err = fmt.Errorf("the file has more than %d columns", row.MaxFields)
		default:
			if e.leaf, err = newLeaf(e, len(p.leaves), path); err != nil {
				err = fmt.Errorf("column %s: %w", path, err)
			}
			p.leaves = append(p.leaves, e.leaf)
		}
		if err != nil {
			return err
		}
		parent.children = append(parent.children, e)
	}
	return nil
}

// fieldOf returns the node for an element in a group. A repeated one is a list.
func fieldOf(e *element) *node {
	if !e.repeated() {
		return valueOf(e)
	}
	outer := levels{e.definition - 1, e.repetition - 1}
	return &node{name: e.Name, kind: row.List, children: []*node{valueOf(e)}, required: true, levels: outer}
}

// valueOf returns the node for one occurrence of an element. It follows the format's
// rules for the lists and maps of older writers.
func valueOf(e *element) *node {
	if len(e.children) != 1 || !e.children[0].repeated() {
		return objectOf(e)
	}
	n, item := nodeFor(e), e.children[0]
	isMap := marked[*format.MapType](e, deprecated.Map, deprecated.MapKeyValue)
	switch {
	case isMap && len(item.children) == 2:
		n.kind, n.children = row.Map, []*node{fieldOf(item.children[0]), fieldOf(item.children[1])}
	case isMap && len(item.children) == 1: // keys with no values
		n.kind, n.children = row.List, []*node{fieldOf(item.children[0])}
	case !marked[*format.ListType](e, deprecated.List):
		return objectOf(e)
	case len(item.children) != 1, item.children[0].repeated(), item.Name == "array", item.Name == e.Name+"_tuple":
		n.kind, n.children = row.List, []*node{valueOf(item)}
	default:
		n.kind, n.children = row.List, []*node{valueOf(item.children[0])}
	}
	return n
}

func nodeFor(e *element) *node {
	return &node{name: e.Name, leaf: e.leaf, required: e.RepetitionType.V != format.Optional, levels: e.levels}
}

// objectOf returns the node for a leaf or a plain group.
func objectOf(e *element) *node {
	n := nodeFor(e)
	if e.leaf == nil {
		n.kind = row.Object
	}
	for _, child := range e.children {
		n.children = append(n.children, fieldOf(child))
	}
	return n
}

// depth counts the levels of lists, maps and objects, from the node down.
func (n *node) depth() (levels int) {
	for _, child := range n.children {
		levels = max(levels, 1+child.depth())
	}
	return levels
}

func (n *node) rowType() row.Type {
	t := row.Type{Kind: n.kind, Fields: row.Schema{}}
	if n.leaf != nil {
		t = n.leaf.typ
	}
	t.Required = n.required
	names := map[row.Kind][]string{row.List: {"element"}, row.Map: {"key", "value"}}[n.kind]
	for i, child := range n.children {
		field := row.Field{Name: child.name, Type: child.rowType()}
		if names != nil {
			field.Name = names[i]
		}
		t.Fields = append(t.Fields, field)
	}
	return t
}

// selectFields returns a copy of an object with only the selected fields.
func (n *node) selectFields(fields row.Selection) *node {
	pruned := *n
	pruned.children = nil
	for _, child := range n.children {
		if inside, ok := fields.Field(child.name); ok {
			pruned.children = append(pruned.children, child.selectInside(inside))
		}
	}
	return &pruned
}

func (n *node) selectInside(fields row.Selection) *node {
	if fields == nil {
		return n
	}
	switch n.kind {
	case row.Object:
		pruned := n.selectFields(fields)
		if pruned.children == nil { // only a column can tell whether the object is null
			pruned.children = n.children[:1]
		}
		return pruned
	case row.List:
		pruned := *n
		pruned.children = []*node{n.children[0].selectInside(fields)}
		return &pruned
	}
	return n
}

func (n *node) appendLeaves(leaves []*leaf) []*leaf {
	if n.leaf != nil {
		return append(leaves, n.leaf)
	}
	for _, child := range n.children {
		leaves = child.appendLeaves(leaves)
	}
	return leaves
}
