package regex

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"example.com/tuskless/internal/scan"
)

const (
	// mostHeads bounds the ways to start that a sequence's parts multiply to.
	mostHeads = 64
	// fewRunes is how many runes past ASCII a class may have, for each to be spelled out.
	fewRunes = 4
	// mostTails bounds the work of looking into a long sequence.
	mostTails = 32
)

// A head is one way in which a match may start.
type head struct {
	shape scan.Shape
	// whole tells that the match ends with the shape, so that the next part's may be added.
	whole bool
}

func sieveOf(heads []head) *scan.Sieve {
	shapes := make([]scan.Shape, len(heads))
	for i, h := range heads {
		shapes[i] = h.shape
	}
	return scan.NewSieve(shapes)
}

// headsOf returns heads of which each match of tree starts with one.
func headsOf(tree *syntax.Regexp) (heads []head) {
	empty := head{whole: true}
	switch tree.Op {
	case syntax.OpLiteral:
		return inSequence(len(tree.Rune), func(i int) []head {
			r := tree.Rune[i]
			ranges := []rune{r, r}
			for other := unicode.SimpleFold(r); other != r && tree.Flags&syntax.FoldCase != 0; other = unicode.SimpleFold(other) {
				ranges = append(ranges, other, other)
			}
			return classHeads(ranges)
		})
	case syntax.OpCharClass:
		return classHeads(tree.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return classHeads([]rune{0, unicode.MaxRune})
	case syntax.OpConcat, syntax.OpCapture:
		return headsOfAll(tree.Sub)
	case syntax.OpAlternate:
		for _, choice := range tree.Sub {
			heads = append(heads, headsOf(choice)...)
		}
		return heads
	case syntax.OpQuest:
		return append(headsOf(tree.Sub[0]), empty)
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		least, once := leastRepeats(tree), headsOf(tree.Sub[0])
		if heads = inSequence(max(least, 1), func(int) []head { return once }); tree.Op != syntax.OpRepeat || tree.Max != least {
			cutOff(heads)
		}
		if least == 0 {
			heads = append(heads, empty)
		}
		return heads
	default: // an assertion
		return []head{empty}
	}
}

func leastRepeats(tree *syntax.Regexp) int {
	switch tree.Op {
	case syntax.OpPlus:
		return 1
	case syntax.OpRepeat:
		return tree.Min
	default:
		return 0
	}
}

func headsOfAll(parts []*syntax.Regexp) []head {
	return inSequence(len(parts), func(i int) []head { return headsOf(parts[i]) })
}

// inSequence returns the heads of n parts that follow one another.
func inSequence(n int, part func(i int) []head) []head {
	heads := []head{{whole: true}}
	for i := 0; i < n && slices.ContainsFunc(heads, func(h head) bool { return h.whole }); i++ {
		var longer []head
		next := part(i)
		for _, h := range heads {
			if !h.whole {
				longer = append(longer, h)
				continue
			}
			for _, tail := range next {
				shape := slices.Concat(h.shape, tail.shape)
				longer = append(longer, head{shape, tail.whole && len(shape) < scan.ShapeSize})
			}
			if len(heads) > 1 && len(longer) > mostHeads {
				cutOff(heads)
				return heads
			}
		}
		heads = longer
	}
	return heads
}

func cutOff(heads []head) {
	for i := range heads {
		heads[i].whole = false
	}
}

// classHeads takes the first and the last rune of each range.
func classHeads(ranges []rune) (heads []head) {
	var ascii, others scan.ByteSet
	var wide []rune
	for pair := range slices.Chunk(ranges, 2) {
		if pair[0] < utf8.RuneSelf {
			ascii.Add(byte(pair[0]), byte(min(pair[1], utf8.RuneSelf-1)))
		}
		for r := max(pair[0], utf8.RuneSelf); r <= pair[1] && len(wide) <= fewRunes; r++ {
			wide = append(wide, r)
		}
	}
	if ascii != (scan.ByteSet{}) {
		heads = append(heads, head{scan.Shape{ascii}, true})
	}
	if len(wide) > fewRunes || slices.Contains(wide, utf8.RuneError) { // which also matches any byte that is not UTF-8
		others.Add(utf8.RuneSelf, 0xff)
		return append(heads, head{shape: scan.Shape{others}})
	}
	for _, r := range wide {
		encoded := utf8.AppendRune(nil, r)
		shape := make(scan.Shape, len(encoded))
		for i, c := range encoded {
			shape[i].Add(c, c)
		}
		heads = append(heads, head{shape, true})
	}
	return heads
}

// rarestIn returns the rarest heads that it can find of which each match of tree holds one.
func rarestIn(tree *syntax.Regexp) (rarest []head) {
	rarest = headsOf(tree)
	least := sieveOf(rarest).Chance()
	consider := func(heads []head) {
		if chance := sieveOf(heads).Chance(); chance < least {
			rarest, least = heads, chance
		}
	}
	switch {
	case tree.Op == syntax.OpAlternate && len(rarest) <= mostHeads:
		var all []head
		for _, choice := range tree.Sub {
			all = append(all, rarestIn(choice)...)
		}
		consider(all)
	case tree.Op == syntax.OpConcat, tree.Op == syntax.OpCapture, leastRepeats(tree) > 0:
		for i, part := range tree.Sub[:min(len(tree.Sub), mostTails)] {
			consider(headsOfAll(tree.Sub[i:]))
			consider(rarestIn(part))
		}
	}
	return rarest
}
