package input_test

import (
	"testing"

	"example.com/tuskless/input"
	"example.com/tuskless/input/inputtest"
	"example.com/tuskless/internal/testkit/short"
)

func TestKeyValueVectors(t *testing.T) {
	short.Skip(t)
	type vector struct {
		Name            string
		Data, Separator []byte
		Records         []struct{ Key, Value []byte }
	}
	// Hadoop cuts these at one byte of the separator.
	right := map[string][]inputtest.Record{
		"separator-two-bytes": {{Key: "a", Value: "b"}, {Key: "c:d"}},
		"separator-non-ascii": {{Key: "a", Value: "b"}, {Key: "c"}},
	}
	for _, v := range vectors[vector](t, "keyvalue.jsonl") {
		t.Run(v.Name, func(t *testing.T) {
			want := []inputtest.Record{}
			for _, r := range v.Records {
				want = append(want, inputtest.Record{Key: string(r.Key), Value: string(r.Value)})
			}
			if records, ok := right[v.Name]; ok {
				want = records
			}
			sample := inputtest.Sample{Files: map[string]string{"a": string(v.Data)}, Want: want}
			check(t, inputtest.TestFormat(input.KeyValue{Separator: string(v.Separator)}, sample))
		})
	}
}

func TestKeyValueReadsWhatTextDoes(t *testing.T) {
	check(t, inputtest.TestFormat(input.KeyValue{Separator: "="}, inputtest.Sample{
		Files: map[string]string{"a": "a=1\n2;b", "b.gz": gzipped(t, "c=3;"), "c": asUTF16LE("é=4")},
		Env:   input.Env{Settings: input.Settings{Delimiter: ";"}},
		Want:  []inputtest.Record{{Key: "a", Value: "1\n2"}, {Key: "b"}, {Key: "c", Value: "3"}, {Key: "é", Value: "4"}},
	}))
}

func ExampleKeyValue() {
	show(input.KeyValue{Separator: "="}, "%q %q\n", "a=1\nb=2=3\nc\n")
	// Output:
	// /in:0+8
	// "a" "1"
	// "b" "2=3"
	// /in:8+4
	// "c" ""
}
