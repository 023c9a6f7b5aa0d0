package minhash

import "slices"

const (
	// window is how many of a bucket's texts a new one is compared with, which keeps the time linear.
	window = 512
	// MostCandidates is how many of those, the nearest, are worth measuring.
	MostCandidates = 6
	// crowd is how many texts a bucket must have had before a new one may settle for a stand-in.
	crowd = 64
	// standIn is the Distance of a text that is almost the same. It has met the others, so no more candidates are needed.
	standIn = -1
)

// A Candidate is a text that may be similar to another. A lesser Distance makes that likelier.
type Candidate[ID any] struct {
	ID       ID
	Distance int
}

// Nearest holds up to [MostCandidates] candidates, the nearest first.
type Nearest[ID comparable] []Candidate[ID]

// Add inserts c, unless it is there already or enough others are as near. The first stand-in replaces all.
func (n Nearest[ID]) Add(c Candidate[ID]) Nearest[ID] {
	if len(n) > 0 && n[0].Distance == standIn {
		return n
	} else if c.Distance == standIn {
		return append(n[:0], c)
	}
	at := len(n)
	for at > 0 && n[at-1].Distance > c.Distance {
		at--
	}
	if at == MostCandidates || slices.Contains(n, c) {
		return n
	}
	return slices.Insert(n[:min(len(n), MostCandidates-1)], at, c)
}

// A Bucket finds candidates among the texts that share a band key, in bounded memory.
//
// It remembers the latest texts, but only one of those that are almost the same. It also
// remembers the shortest: of pages that share only boilerplate, that is the nearest to all.
type Bucket[ID comparable] struct {
	scheme        Scheme
	fingerprints  []Fingerprint // the first is the shortest
	ids           []ID
	added, oldest int
	nearest       Nearest[ID]
}

// Reset empties the bucket. It must come before the first Add.
func (b *Bucket[ID]) Reset(s Scheme) {
	b.scheme, b.fingerprints, b.ids, b.added, b.oldest = s, b.fingerprints[:0], b.ids[:0], 0, 0
}

// Add adds a text, and returns its candidates among the earlier ones. They are valid until the next call.
func (b *Bucket[ID]) Add(id ID, f Fingerprint) Nearest[ID] {
	nearest, limit := b.nearest[:0], b.scheme.farthest
	b.added++
	for i := range b.fingerprints {
		if distance := f.distance(&b.fingerprints[i]); distance < b.scheme.sure && b.added > crowd {
			b.nearest = nearest.Add(Candidate[ID]{b.ids[i], standIn})
			return b.nearest
		} else if distance <= limit {
			if nearest = nearest.Add(Candidate[ID]{b.ids[i], distance}); len(nearest) == MostCandidates {
				limit = nearest[MostCandidates-1].Distance - 1
			}
		}
	}
	if b.nearest = nearest; len(nearest) == 0 || nearest[0].Distance >= b.scheme.alike {
		b.remember(id, f)
	}
	return nearest
}

func (b *Bucket[ID]) remember(id ID, f Fingerprint) {
	if len(b.ids) > 0 && f.Shingles < b.fingerprints[0].Shingles {
		id, b.ids[0] = b.ids[0], id
		f, b.fingerprints[0] = b.fingerprints[0], f
	}
	if len(b.ids) < window {
		b.ids, b.fingerprints = append(b.ids, id), append(b.fingerprints, f)
		return
	}
	b.ids[1+b.oldest], b.fingerprints[1+b.oldest] = id, f
	b.oldest = (b.oldest + 1) % (window - 1)
}
