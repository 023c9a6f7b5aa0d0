package row

// A placeCache remembers where some fields are in each shape of row, since rows of a
// few shapes may take turns.
type placeCache struct {
	// find returns the places for rows with these names.
	find func(names []string) []int

	names  []string // of the last row
	places []int
	shapes map[namesKey][]int
}

// A namesKey is equal for slices that are the same by [SameNames].
type namesKey struct {
	first  *string
	length int
}

func (c *placeCache) of(names []string) []int {
	if c.places == nil || !SameNames(names, c.names) {
		c.change(names)
	}
	return c.places
}

func (c *placeCache) change(names []string) {
	const mostShapes = 64
	if len(names) == 0 {
		c.names, c.places = nil, c.find(nil)
		return
	}
	key := namesKey{&names[0], len(names)}
	if c.names, c.places = names, c.shapes[key]; c.places != nil {
		return
	}
	if c.shapes == nil {
		c.shapes = map[namesKey][]int{}
	} else if len(c.shapes) == mostShapes {
		clear(c.shapes)
	}
	c.places = c.find(names)
	c.shapes[key] = c.places
}

// placesOf applies place to each name. The result is not nil.
func placesOf(names []string, place func(name string) int) []int {
	places := make([]int, len(names))
	for i, name := range names {
		places[i] = place(name)
	}
	return places
}
