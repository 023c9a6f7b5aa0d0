package inflate

import "encoding/binary"

// stride is how many bytes of a match are copied at once.
const stride = 16

// decodeSymbols goes on until the block ends, the window is full, or the bytes
// at hand run low. Nearly all the time is spent here, so its state is in locals.
func (r *Reader) decodeSymbols() (err error) {
	data, out := r.in.data, r.decoded
	// next holds count bits that come before data[at], and then what follows them.
	at, count := int(r.in.at/8)+7, 56-r.in.at%8
	next := binary.LittleEndian.Uint64(data[at-7:]) >> (r.in.at % 8)
	// Each entry is fetched a turn early, so that the wait for it overlaps other work.
	e := r.main.short(next)
	for at+8 <= len(data) && out < windowFull {
		// One load makes all 64 bits good: 48 for a match, and more for the next entry.
		next |= binary.LittleEndian.Uint64(data[at:at+8]) << (count & 63)
		at += int(^count & 63 / 8)
		count |= 56

		if e&literal != 0 {
			r.window[out] = byte(e.base())
			out++
			next, count = next>>e.size(), count-e.size()
			e = r.main.short(next)
			continue
		}
		if e&match == 0 {
			if e == 0 {
				if e = r.main.long(next); e != 0 {
					continue
				}
			}
			if count -= e.size(); e&end == 0 {
				err = errSymbol
			}
			r.state = betweenBlocks
			break
		}

		length := e.value(next)
		next, count = next>>e.size(), count-e.size()
		if e = r.distances.short(next); e&match == 0 {
			if e = r.distances.long(next); e&match == 0 {
				err = errSymbol
				break
			}
		}
		from := out - e.value(next)
		next, count = next>>e.size(), count-e.size()
		e = r.main.short(next)
		if from < 0 {
			err = errDistance
			break
		}

		stop := out + length
		if out-from >= stride {
			for ; out < stop; out, from = out+stride, from+stride {
				*(*[stride]byte)(r.window[out : out+stride]) = [stride]byte(r.window[from : from+stride])
			}
		} else {
			for out < stop {
				out += copy(r.window[out:stop], r.window[from:out])
			}
		}
		out = stop
	}
	r.in.at, r.decoded = uint(at)*8-count, out
	return err
}
