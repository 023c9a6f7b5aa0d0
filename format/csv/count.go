package csv

import "bytes"

// countSpecialPlainly counts the delimiters, quotes and line breaks.
func countSpecialPlainly(text []byte, delimiter byte) (count int) {
	for _, c := range [...]byte{delimiter, '"', '\n', '\r'} {
		count += bytes.Count(text, []byte{c})
	}
	return count
}
