package csv

import "bytes"

// countAnyPlainly counts the bytes of text that are in a set, whose members differ.
func countAnyPlainly(text []byte, set [4]byte) (count int) {
	for i := range set {
		count += bytes.Count(text, set[i:i+1])
	}
	return count
}
