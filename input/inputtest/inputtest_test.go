package inputtest_test

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"example.com/tuskless/input"
	"example.com/tuskless/input/inputtest"
)

type (
	format = input.Format[int64, []byte]
	reader = input.Reader[int64, []byte]
	next   = func() (int64, []byte, error)
)

// pairs reads records of two bytes, with the named fault.
func pairs(fault string) format {
	shared := make([]byte, 2)
	return input.FileFormat[int64, []byte]{Splittable: input.Always, Read: func(in *input.Stream) next {
		offset, end, record := in.Start+in.Start%2, in.End, make([]byte, 2)
		_, _ = io.CopyN(io.Discard, in, offset-in.Start)
		read := func() (int, error) { return io.ReadFull(in, record) }
		switch fault {
		case "drops a record across a cut":
			end--
		case "repeats a record at a cut":
			end++
		case "counts on full reads":
			read = func() (int, error) { return in.Read(record) }
		case "shares a buffer":
			record = shared
		case "never ends":
			return func() (int64, []byte, error) { return 0, nil, nil }
		}
		return func() (int64, []byte, error) {
			if offset >= end {
				return 0, nil, io.EOF
			}
			_, err := read()
			if err != nil && fault == "hides errors" {
				err = io.EOF
			}
			offset += 2
			return offset - 2, record, err
		}
	}}
}

// altered is a sound format whose readers are tampered with.
type altered struct {
	format
	alter func(reader) reader
}

func (a altered) Open(ctx context.Context, env input.Env, split input.Split) (reader, error) {
	r, err := a.format.Open(ctx, env, split)
	if err != nil {
		return nil, err
	}
	return a.alter(r), nil
}

type nameless struct{ reader }

func (nameless) Position() input.Position { return input.Position{} }

type leaky struct{ reader }

func (leaky) Close() error { return nil }

// lateCut drops the record across a cut at a place that no split size reaches.
type lateCut struct{ input.FixedLength }

func (l lateCut) Open(ctx context.Context, env input.Env, split input.Split) (reader, error) {
	if split.Length == 23 {
		split.Length--
	}
	return l.FixedLength.Open(ctx, env, split)
}

// oneUse spoils a split's Data by opening it.
type oneUse struct{ input.NLine }

func (o oneUse) Open(ctx context.Context, env input.Env, split input.Split) (reader, error) {
	defer clear(split.Data)
	return o.NLine.Open(ctx, env, split)
}

func TestCatchesBrokenFormats(t *testing.T) {
	sample := inputtest.Sample{Files: map[string]string{"a": "aabbccddeeffgghhiijjkkll"}}
	if err := inputtest.TestFormat(pairs(""), sample); err != nil {
		t.Fatal(err)
	}
	for _, broken := range []struct {
		format format
		want   string
	}{
		{pairs("drops a record across a cut"), "split sizes: at size 1"},
		{pairs("repeats a record at a cut"), "split sizes: at size 1"},
		{pairs("counts on full reads"), "short reads"},
		{pairs("shares a buffer"), "readers that take turns"},
		{pairs("hides errors"), "failed reads"},
		{pairs("never ends"), "no io.EOF"},
		{lateCut{input.FixedLength{Length: 2}}, "single cuts: /in/a cut at 23"},
		{oneUse{}, "readers opened again"},
		{altered{pairs(""), func(r reader) reader { return nameless{r} }}, "position names"},
		{altered{pairs(""), func(r reader) reader { return leaky{r} }}, "left open"},
	} {
		if err := inputtest.TestFormat(broken.format, sample); err == nil || !strings.Contains(err.Error(), broken.want) {
			t.Errorf("got the error %v, want one with %q", err, broken.want)
		}
	}
	sample.Want = []inputtest.Record{{Key: "0", Value: "aa"}}
	if err := inputtest.TestFormat(pairs(""), sample); err == nil || !strings.Contains(err.Error(), "is extra") {
		t.Errorf("got the error %v for the wrong records", err)
	}
}

// This format forgets that a line may cross a cut.
func ExampleTestFormat() {
	naive := input.FileFormat[string, int]{
		Splittable: input.Always,
		Read: func(in *input.Stream) func() (string, int, error) {
			lines := bufio.NewScanner(io.LimitReader(in, in.End-in.Start))
			return func() (string, int, error) {
				if !lines.Scan() {
					return "", 0, cmp.Or(lines.Err(), io.EOF)
				}
				return lines.Text(), 1, nil
			}
		},
	}
	sample := inputtest.Sample{Files: map[string]string{"words": "one\ntwo\n"}}
	fmt.Println(inputtest.TestFormat(naive, sample))
	fmt.Println(inputtest.TestFormat(input.Text{}, sample))
	// Output:
	// split sizes: at size 1: record 1 of 8 is {{"o" "1"} "/in/words"}, want {{"one" "1"} "/in/words"} of 2
	// <nil>
}

func TestFaultsThatOnlySomeReadsShow(t *testing.T) {
	for check, keeps := range map[string]func(in *input.Stream, key int64) bool{
		"compressed blocks": func(in *input.Stream, key int64) bool { return key >= in.Start }, // it takes keys for offsets
		"guessed starts":    func(in *input.Stream, _ int64) bool { return in.Env.Guess == nil || in.Start == 0 },
	} {
		faulty := input.FileFormat[int64, []byte]{Splittable: input.Always, Text: true, Read: func(in *input.Stream) next {
			return func() (int64, []byte, error) {
				for {
					if key, line, err := in.Lines().Next(); err != nil || keeps(in, key) {
						return key, line, err
					}
				}
			}
		}}
		err := inputtest.TestFormat(faulty, inputtest.Sample{Files: map[string]string{"a": "one\ntwo\nthree\nfour\n"}})
		if !strings.HasPrefix(fmt.Sprint(err), check) {
			t.Errorf("got %v, want a fault in %s", err, check)
		}
	}
}
