package engine

import "example.com/tuskless/internal/engine/checkpoint"

// A numbering names the tasks of a cached stage. User code may have put its task's
// number in its records or in a side file's name, so a task that is reused keeps the
// number it had, wherever its split now stands, and the others get numbers that are free.
//
// A nil numbering leaves each task the number of its place.
type numbering struct {
	numbers []int // by place, or -1
	taken   map[int]bool
	keys    nameSet
}

func (j *job) newNumbering(s *Stage) *numbering {
	if !j.isCached(s) {
		return nil
	}
	n := &numbering{make([]int, s.plan.Tasks), map[int]bool{}, nameSet{}}
	for place := range n.numbers {
		n.numbers[place] = -1
	}
	return n
}

// distinct gives a split that is listed twice a second key.
func (n *numbering) distinct(key checkpoint.Key) checkpoint.Key {
	if n != nil {
		for n.keys.has(string(key)) {
			key = checkpoint.KeyOf(key)
		}
		n.keys.add(string(key))
	}
	return key
}

// assign gives the task at a place a number, and reports whether that was free. Two runs at once may have used the same one.
func (n *numbering) assign(place, number int) bool {
	if n == nil {
		return true
	} else if n.taken[number] {
		return false
	}
	n.numbers[place], n.taken[number] = number, true
	return true
}

// fill numbers the other tasks, by their places where it can, and returns all the numbers.
func (n *numbering) fill() []int {
	if n == nil {
		return nil
	}
	for place, number := range n.numbers {
		if number < 0 {
			n.assign(place, place)
		}
	}
	free := 0
	for place := range n.numbers {
		for n.numbers[place] < 0 && !n.assign(place, free) {
			free++
		}
	}
	return n.numbers
}
