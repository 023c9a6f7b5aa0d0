package writable

import (
	"bytes"
	"encoding/hex"
	"math"
	"testing"
)

func TestVint(t *testing.T) {
	for n, want := range map[int64]string{
		0: "00", 127: "7f", 128: "8f80", 256: "8e0100", 65536: "8d010000", -1: "ff", -112: "90", -113: "8770", -257: "860100",
		math.MaxInt64: "887fffffffffffffff", math.MinInt64: "807fffffffffffffff",
	} {
		data := AppendVint(nil, n)
		if back, size := Vint(data); hex.EncodeToString(data) != want || back != n || size != len(data) {
			t.Errorf("%d is %x and then %d, want %s", n, data, back, want)
		}
		if _, size := Vint(data[:len(data)-1]); size != 0 {
			t.Errorf("%x decodes without its last byte", data)
		}
	}
}

func TestText(t *testing.T) {
	for _, test := range []struct {
		class      Class
		data, want string
	}{
		{Byte, "80", "-128"}, {Short, "fffe", "-2"}, {Int, "80000000", "-2147483648"}, {Long, "0000000100000000", "4294967296"},
		{VInt, "8770", "-113"}, {Float, "3dcccccd", "0.1"}, {Double, "416312d000000000", "1.0E7"}, {Boolean, "02", "true"},
		{Null, "", "(null)"}, {Text, "016b", "k"}, {Bytes, "0000000276f7", "76 f7"}, {Bytes, "00000000", ""},
	} {
		data, _ := hex.DecodeString(test.data)
		if got := string(test.class.AppendText(nil, data)); got != test.want || test.class.Check(data) != nil {
			t.Errorf("%s %s is %q, want %q", test.class, test.data, got, test.want)
		}
		if test.class.Check(append(data, 0)) == nil || len(data) > 0 && test.class.Check(data[:len(data)-1]) == nil {
			t.Errorf("%s %s passes with a byte more or less", test.class, test.data)
		}
	}
	if VInt.Check(AppendVint(nil, 1<<31)) == nil {
		t.Error("a VIntWritable holds 2^31")
	}
}

func FuzzWritable(f *testing.F) {
	f.Add(uint8(Text), []byte("\x01k"))
	f.Add(uint8(VLong), []byte("\x86\x01\x00"))
	f.Fuzz(func(t *testing.T, n uint8, data []byte) {
		class := Class(n % uint8(len(classes)))
		if class.Check(data) != nil || !class.HasText() {
			return
		}
		text := class.AppendText(nil, data)
		if decode := DecoderFor[int64](class); decode != nil {
			again, err := EncoderFor[int64](class)(nil, decode(data))
			if err != nil || !bytes.Equal(class.AppendText(nil, again), text) {
				t.Errorf("%s %x comes back as %x, %v", class, data, again, err)
			}
		}
	})
}
