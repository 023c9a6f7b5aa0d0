package row

// A PerShape remembers something for each list of names, such as where some fields are, since rows
// of a few shapes may take turns. It is for one goroutine.
type PerShape[T any] struct {
	// Make returns what to remember for rows with these names.
	Make func(names []string) T

	names  []string // of the last row
	last   T
	shapes map[namesKey]T
}

// A namesKey is equal for slices that are the same by [SameNames].
type namesKey struct {
	first  *string
	length int
}

// Of returns what Make gives for a row's names.
func (c *PerShape[T]) Of(names []string) T {
	if c.shapes == nil || !SameNames(names, c.names) {
		c.change(names)
	}
	return c.last
}

func (c *PerShape[T]) change(names []string) {
	const mostShapes = 64
	key := namesKey{length: len(names)}
	if c.names = names; len(names) > 0 {
		key.first = &names[0]
	}
	if known, found := c.shapes[key]; found {
		c.last = known
		return
	}
	if c.shapes == nil {
		c.shapes = map[namesKey]T{}
	} else if len(c.shapes) == mostShapes {
		clear(c.shapes)
	}
	c.last = c.Make(names)
	c.shapes[key] = c.last
}

// placesOf applies place to each name.
func placesOf(names []string, place func(name string) int) []int {
	places := make([]int, len(names))
	for i, name := range names {
		places[i] = place(name)
	}
	return places
}
