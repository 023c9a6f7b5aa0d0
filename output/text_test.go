package output_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"net"
	"strings"
	"testing"
	"time"

	"example.com/tuskless/internal/testkit/committertest"
	"example.com/tuskless/internal/testkit/faultyfs"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

type (
	null      = struct{}
	word      string
	raw       []byte
	marshaled int
	visit     struct {
		user  word
		_     int
		stay  time.Duration
		none  null
		Place struct{ X, Y float32 }
	}
	numbers struct {
		A int8
		B int16
		C int32
		D int64
		E int
		F uint8
		G uint16
		H uint32
		I uint64
		J uint
	}
)

var errNegative = errors.New("negative")

func (m *marshaled) MarshalText() ([]byte, error) {
	if *m < 0 {
		return nil, errNegative
	}
	return fmt.Appendf(nil, "#%d", *m), nil
}

func spell[K, V any](key K, value V) string {
	return string(output.Text[K, V]{}.Appender(output.Settings{})(nil, key, value))
}

func TestTextSpelling(t *testing.T) {
	for _, test := range [][2]string{
		{spell([]byte("\xff"), "é"), "\xff\té\n"},
		{spell("", []byte(nil)), "\t\n"},
		{spell(word("a"), raw("b")), "a\tb\n"},
		{spell(-1, int64(math.MinInt64)), "-1\t-9223372036854775808\n"},
		{spell(1e7, float32(0.1)), "1.0E7\t0.1\n"},
		{spell(true, null{}), "true\n"},
		{spell(null{}, "v"), "v\n"},
		{spell(null{}, null{}), ""},
		{spell(net.IPv4(10, 0, 0, 1), time.Unix(0, 0).UTC()), "10.0.0.1\t1970-01-01T00:00:00Z\n"},
		{spell(marshaled(7), big.NewInt(8)), "#7\t8\n"},
		{spell[fmt.Stringer](time.March, null{}), "March\n"},
		{spell(visit{user: "u", stay: time.Second, none: null{}}, 1), "u\t1s\t0.0\t0.0\t1\n"},
		{
			spell(numbers{-1 << 7, -1 << 15, -1 << 31, -1 << 40, -1 << 41, 255, 65535, 1 << 31, 1 << 63, 1 << 40}, null{}),
			"-128\t-32768\t-2147483648\t-1099511627776\t-2199023255552\t255\t65535\t2147483648\t9223372036854775808\t1099511627776\n",
		},
	} {
		if test[0] != test[1] {
			t.Errorf("got %q, want %q", test[0], test[1])
		}
	}
}

func TestTextOfPointersAndNamedTypes(t *testing.T) {
	type day time.Time
	type amount big.Int
	type pair struct {
		a int
		b *string
	}
	type embedded struct{ *time.Time }
	noon := time.Date(2026, 1, 2, 12, 0, 0, 0, time.FixedZone("", 3600))
	for _, test := range [][2]string{
		{spell(new(7), (*int)(nil)), "7\t\n"},
		{spell((*big.Int)(nil), (*time.Time)(nil)), "\t\n"},
		{spell(&pair{1, new("b")}, &pair{2, nil}), "1\tb\t2\t\n"},
		{spell((*pair)(nil), "v"), "\t\tv\n"},
		{spell(embedded{}, embedded{&noon}), "\t2026-01-02T12:00:00+01:00\n"},
		{spell(day(noon), new(day(noon.UTC()))), "2026-01-02T12:00:00+01:00\t2026-01-02T11:00:00Z\n"},
		{spell(day(noon.AddDate(10_000, 0, 0)), null{}), "12026-01-02T12:00:00+01:00\n"},
		{spell(*big.NewInt(-5), (*amount)(big.NewInt(6))), "-5\t6\n"},
	} {
		if test[0] != test[1] {
			t.Errorf("got %q, want %q", test[0], test[1])
		}
	}
	type list struct{ Next *list }
	_, err := output.Text[string, list]{}.Create(t.Context(), output.Part{})
	wantMessage(t, err, "*output_test.list holds itself")
}

func TestTextSeparator(t *testing.T) {
	type pair struct{ A, B int }
	for _, test := range []struct {
		own      string
		settings output.Settings
		want     string
	}{
		{"", output.Settings{Separator: "::"}, "k::1::2\n"},
		{"", output.Settings{NoSeparator: true}, "k12\n"},
		{",", output.Settings{Separator: "::"}, "k,1,2\n"},
		{",", output.Settings{NoSeparator: true}, "k,1,2\n"},
	} {
		got := output.Text[string, pair]{Separator: test.own}.Appender(test.settings)(nil, "k", pair{1, 2})
		if string(got) != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func allocations[K, V any](key K, value V) float64 {
	appendRecord, buffer := output.Text[K, V]{}.Appender(output.Settings{}), make([]byte, 0, 1000)
	return testing.AllocsPerRun(100, func() { appendRecord(buffer, key, value) })
}

func TestTextDoesNotAllocate(t *testing.T) {
	for i, n := range []float64{
		allocations([]byte("k"), int64(1000)), allocations(word("k"), 1e-9),
		allocations(numbers{D: 1000}, raw("v")), allocations(time.Now(), true), allocations(new(1), new(time.Now())),
	} {
		if n != 0 {
			t.Errorf("case %d allocates %v times per record", i, n)
		}
	}
}

func TestTextRefusesOtherTypes(t *testing.T) {
	type tagged struct{ Tags []string }
	part := output.Part{Storage: storage.NewMemory(), Folder: "/", Name: "part"}
	_, err := output.Text[string, tagged]{}.Create(t.Context(), part)
	wantMessage(t, err, "output_test.tagged: field Tags: []string has no text form")
	_, err = output.Text[any, int]{}.CreateStream(t.Context(), part)
	wantMessage(t, err, "interface {} has no text form")
	committertest.WantTree(t, part.Storage, "/", committertest.Tree{})
}

func TestTextPanicsWithAMethodsError(t *testing.T) {
	defer func() {
		if err, _ := recover().(error); !errors.Is(err, errNegative) {
			t.Errorf("recovered %v", err)
		}
	}()
	spell("k", marshaled(-1))
}

func TestWriterLosesNoError(t *testing.T) {
	value := strings.Repeat("v", 100_000)
	for n := 1; ; n++ {
		faulty := faultyfs.New(storage.NewMemory(), faultyfs.ShortWrite, n)
		writer, err := output.Text[null, string]{}.Create(t.Context(), output.Part{Storage: faulty, Folder: "/", Name: "part"})
		must(t, err)
		for range 7 {
			_ = writer.Write(null{}, value)
		}
		err = writer.Close()
		if !faulty.Fired() {
			if must(t, err); n == 1 {
				t.Error("no write was short")
			}
			committertest.WantTree(t, faulty, "/", committertest.Tree{"part": strings.Repeat(value+"\n", 7)})
			return
		}
		if !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("write %d was short, and Close returned %v", n, err)
		}
	}
}

func BenchmarkText(b *testing.B) {
	appendRecord := output.Text[[]byte, int64]{}.Appender(output.Settings{})
	key, buffer := []byte("elephant"), make([]byte, 0, 100)
	for b.Loop() {
		appendRecord(buffer, key, 1234)
	}
}
