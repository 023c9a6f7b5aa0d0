package inflate

const (
	storedBlock = iota
	fixedBlock
	dynamicBlock
)

// readHeader reads from a block's start up to its content.
func (r *Reader) readHeader() error {
	r.last = r.in.read(1) == 1
	var ok bool
	switch r.in.read(2) {
	case storedBlock:
		r.in.align()
		r.state, r.stored = inStored, r.in.read(16)
		ok = r.in.read(16) == r.stored^0xffff
	case fixedBlock:
		r.state, ok = inCoded, r.fixed || r.buildFixedCodes()
		r.fixed = true
	case dynamicBlock:
		r.state, r.fixed, ok = inCoded, false, r.readCodes()
	}
	if !ok {
		return r.in.check(errHeader)
	}
	return r.in.check(nil)
}

func (r *Reader) buildFixedCodes() bool {
	var lengths [mostCodedSymbols + 32]uint8
	symbol := 0
	for _, run := range [...]struct{ count, length uint8 }{{144, 8}, {112, 9}, {24, 7}, {8, 8}, {32, 5}} {
		for range run.count {
			lengths[symbol] = run.length
			symbol++
		}
	}
	return r.buildCodes(lengths[:], mostCodedSymbols)
}

// buildCodes takes the lengths of the main code, and then those of the distances.
func (r *Reader) buildCodes(lengths []uint8, mains int) bool {
	return r.main.build(lengths[:mains], mainEntry) && r.distances.build(lengths[mains:], distanceEntry)
}

// readCodes reads a block's own codes, whose lengths are in a third code.
func (r *Reader) readCodes() bool {
	mains, distances, given := endSymbol+1+r.in.read(5), 1+r.in.read(5), 4+r.in.read(4)
	order := [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var third [len(order)]uint8
	for _, symbol := range order[:given] {
		third[symbol] = uint8(r.in.read(3))
	}
	var lengths [mainSymbols + distanceSymbols]uint8
	return mains <= mainSymbols && distances <= distanceSymbols &&
		r.main.build(third[:], headerEntry) && readLengths(&r.in, &r.main, lengths[:mains+distances]) &&
		r.buildCodes(lengths[:mains+distances], mains)
}

// readLengths fills lengths, which must be zeros.
func readLengths(in *bitReader, c *code, lengths []uint8) bool {
	const again, fewZeros, manyZeros = 16, 17, 18
	for i := 0; i < len(lengths); {
		e := c.short(in.peek())
		in.at += e.size()
		switch symbol := e.base(); {
		case e == 0:
			return false
		case symbol == manyZeros:
			i += 11 + in.read(7)
		case symbol == fewZeros:
			i += 3 + in.read(3)
		case symbol == again:
			stop := i + 3 + in.read(2)
			if i == 0 || stop > len(lengths) {
				return false
			}
			for ; i < stop; i++ {
				lengths[i] = lengths[i-1]
			}
		default:
			lengths[i] = uint8(symbol)
			i++
		}
		if i > len(lengths) {
			return false
		}
	}
	return true
}
