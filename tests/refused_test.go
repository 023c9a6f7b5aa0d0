package tests

import (
	"fmt"
	"iter"
	"strings"
	"sync"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/format/csv"
	"example.com/tuskless/format/jsonl"
	"example.com/tuskless/format/parquet"
	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
)

type (
	word        struct{ Text string }
	wordContext = tuskless.Context[word, struct{}]
	wordFormat  = output.Format[word, struct{}]
	wordMapper  = tuskless.Mapper[int64, []byte, word, struct{}]
)

func emitWord(c *wordContext, _ int64, line []byte) error {
	c.Emit(word{string(line)}, struct{}{})
	return nil
}

func wordJob(mapper wordMapper, format wordFormat, reducers int) *tuskless.Job[word, struct{}] {
	return &tuskless.Job[word, struct{}]{
		Input: tuskless.Map([]string{"/in"}, input.Text{}, mapper), Output: tuskless.Write(format, "/out"), Reducers: reducers,
	}
}

func TestARefusedRecordIsAnOrdinaryErrorWithItsPlace(t *testing.T) {
	const place, record = "/in at offset 2: ", "cannot write {Text:x}: "
	numbers := row.Schema{{Name: "Text", Type: row.Type{Kind: row.Int}}}
	mappers := map[string]wordMapper{
		"each": tuskless.EachRecord(emitWord), "concurrently": tuskless.Concurrently(3, emitWord),
		"own goroutine": func(c *wordContext, records iter.Seq2[int64, []byte]) (err error) {
			var other sync.WaitGroup
			other.Go(func() { err = tuskless.EachRecord(emitWord)(c, records) })
			other.Wait()
			return err
		},
	}
	for name, format := range map[string]wordFormat{
		"csv": csv.Rows[word]{Columns: numbers}, "jsonl": jsonl.Rows[word]{Columns: numbers}, "parquet": parquet.Rows[word]{Columns: numbers},
		"lazy":  output.Lazy(csv.Rows[word]{Columns: numbers}),
		"named": output.Named(csv.Rows[word]{Columns: numbers}, func(dst []byte, _ word, _ struct{}) []byte { return dst }),
	} {
		t.Run(name, func(t *testing.T) {
			options := tuskless.Options{Storage: memoryWith(t, "/in", "1\nx\n3\n")}
			check := func(how string, err error, want string) {
				if text := fmt.Sprint(err); !strings.Contains(text, want+`field "Text": "x" does not fit`) || strings.Contains(text, "panic") {
					t.Errorf("%s: the error is %v, want one with %q", how, err, want)
				}
			}
			for how, mapper := range mappers {
				_, err := run(t, wordJob(mapper, format, tuskless.MapOnly), options)
				check(how, err, place+record)
			}
			_, err := run(t, wordJob(mappers["each"], format, 1), options)
			check("after a shuffle", err, record)

			_, err = flow.Define("words", func(p *flow.Pipeline, paths tuskless.Paths) error {
				return flow.Write(flow.Map(flow.ReadText(p, paths.Inputs), func(line string) word { return word{line} }), paths.Output, format)
			}).Run(t.Context(), tuskless.Paths{Inputs: []string{"/in"}, Output: "/out"}, options)
			check("in a pipeline", err, place+record)
		})
	}
}

func TestARecordThatAFlatFormatRefusesCanBeSkipped(t *testing.T) {
	fsys := memoryWith(t, "/in", "a\n\xff\nc\n")
	_, err := run(t, wordJob(tuskless.EachRecord(emitWord), jsonl.Rows[word]{}, tuskless.MapOnly), tuskless.Options{Storage: fsys, SkipBadRecords: true})
	must(t, err)
	wantOutput(t, fsys, `{"Text":"a"}`+"\n"+`{"Text":"c"}`+"\n")
}

func TestManyThreadsFillOneCSVPart(t *testing.T) {
	var lines strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&lines, "%020d\n", i)
	}
	fsys := memoryWith(t, "/in", lines.String())
	var format output.Flat[word, struct{}] = csv.Rows[word]{}
	_, err := run(t, wordJob(tuskless.EachRecord(emitWord), format, 1), tuskless.Options{Storage: fsys, Threads: 4})
	must(t, err)
	if read(t, fsys, "/out/part-00000.csv") != "Text\n"+lines.String() {
		t.Error("the part is not one header and then the rows in order")
	}
}
