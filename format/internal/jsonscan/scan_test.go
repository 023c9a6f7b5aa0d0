package jsonscan

import (
	"strconv"
	"testing"
)

// The rest of the package is fuzzed through row.JSONReader.

func TestInt(t *testing.T) {
	numbers := []string{"0", "1.0", "1e3", "123456789.5", "9223372036854775807", "9223372036854775808", "9999999999999999999"}
	for n := range 22 {
		numbers = append(numbers, "9182736450918273645091"[:n+1])
	}
	for _, digits := range numbers {
		for _, number := range []string{digits, "-" + digits} {
			want, err := strconv.ParseInt(number, 10, 64)
			wantOK := err == nil && number != "-0"
			text := []byte("        " + number)
			if got, ok := Int(text, MinText, len(text)); ok != wantOK || ok && got != want {
				t.Errorf("%s: got %d, %t", number, got, ok)
			}
		}
	}
}
