package aggregate

import (
	"bytes"
	"testing"

	"example.com/tuskless/internal/hadoop/javatext"
)

func FuzzKeysKeepTheirOrder(f *testing.F) {
	f.Add([]byte("UniqValueCount:a\x00"), []byte("UniqValueCount:a"), []byte("\x01"))
	f.Add([]byte("LongValueMAX:a"), []byte("LongValueMax:"), []byte("1"))
	f.Fuzz(func(t *testing.T, a, b, value []byte) {
		shuffled := func(printed []byte) []byte {
			name, err := spellingOf(printed)
			if err != nil {
				t.Skip()
			}
			key, _, _ := name.read(name.appendKey(nil, printed), value)
			if back, _ := appendPrinted(nil, key); !bytes.Equal(back, printed) {
				t.Fatalf("%q came back as %q", printed, back)
			}
			return key
		}
		if bytes.Compare(shuffled(a), shuffled(b)) != bytes.Compare(a, b) {
			t.Fatal("the order changed")
		}
	})
}

func FuzzSumOfOneDouble(f *testing.F) {
	f.Add([]byte(" -1.5e-310f"))
	f.Add([]byte("0x1.8p1023"))
	f.Fuzz(func(t *testing.T, value []byte) {
		item, partial, err := readDouble(nil, value)
		if err != nil {
			return
		}
		var sum exactSum
		sum.add(item, partial)
		number, _ := parseDouble(value)
		got, _ := sum.flush(nil)
		if want := javatext.AppendFloat(nil, 0+number, 64); !bytes.Equal(got, want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}
