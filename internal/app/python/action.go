package python

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"iter"
	"os"
	"sync/atomic"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/format/row"
	"example.com/tuskless/internal/pickle"
	"example.com/tuskless/jobs"
	"example.com/tuskless/output"
)

func (b *builder) act() error {
	switch b.Action {
	case "count":
		return b.count()
	case "collect":
		return b.collect()
	case "text":
		return flow.Write(result(b, newLines), b.Output, output.Lines[[]byte, struct{}](appendLine))
	}
	return b.writeRows()
}

// result is the plan's dataset. The builder then lets go of the nodes, so that each shuffle is freed once it has been read.
func result[T any](b *builder, newConverter func() converter[T]) *flow.Dataset[T] {
	defer clear(b.nodes)
	return convert(b, b.Result, newConverter)
}

func newOpcodes() converter[[]byte] {
	return func(v pickle.Value) ([]byte, error) { return v.Opcodes(), nil }
}

func newLines() converter[[]byte] {
	var line []byte
	return func(v pickle.Value) (_ []byte, err error) {
		line, err = pickle.AppendText(line[:0], v)
		return line, err
	}
}

func appendLine(dst, line []byte, _ struct{}) []byte { return append(dst, line...) }

func (b *builder) count() error {
	var total int64
	for _, branch := range b.Result {
		counted := flow.Map(b.nodes[branch.Node], func(record) struct{} { return struct{}{} })
		if branch.Steps > 0 {
			counted = convert(b, []Branch{branch}, func() converter[struct{}] {
				return func(pickle.Value) (struct{}, error) { return struct{}{}, nil }
			})
		}
		count, err := flow.Count(counted)
		if total += count; err != nil {
			return err
		}
	}
	return reply(resultFrame, pickle.AppendInt(nil, total), []byte(pickle.Stop))
}

// mostCollected is the size of the pickled records that may come back. As objects they take several times as much.
const mostCollected = 512 << 20

func (b *builder) collect() error {
	records := result(b, newOpcodes)
	if b.Take > 0 {
		records = flow.First(records, b.Take)
	}
	var size atomic.Int64
	all, err := flow.Collect(flow.Process(records, func(task *tuskless.Task, records iter.Seq[[]byte], emit func([]byte)) error {
		for r := range records { // so a huge result is refused before all of it is made
			if emit(r); size.Add(int64(len(r))) > mostCollected {
				return flow.Located(fmt.Errorf("the records take more than %d MiB, which is too much to collect: use write", mostCollected>>20))
			}
		}
		return nil
	}))
	if err != nil {
		return err
	}
	return reply(resultFrame, append(append([][]byte{[]byte(pickle.BeginList)}, all...), []byte(pickle.EndList+pickle.Stop))...)
}

func (b *builder) writeRows() error {
	records := result(b, newOpcodes)
	if b.Rows.LacksSchema() {
		records = flow.Keep(records) // so that the user's functions run once
	}
	rows := flow.Process(records, func(_ *tuskless.Task, records iter.Seq[[]byte], emit func(row.Row)) error {
		var parser pickle.Parser
		var maker pickle.RowMaker
		for opcodes := range records {
			all, _ := parser.Parse(opcodes) // as it was before
			r, err := maker.Row(all.First())
			if err != nil {
				return flow.Located(err)
			}
			emit(r)
		}
		return nil
	})
	return jobs.WriteRows(b.p, rows, b.Output, b.Rows)
}

// The frames that the program that sent the plan reads, before the job's result as JSON.
const resultFrame, exceptionFrame = 'R', 'X'

func reply(kind byte, parts ...[]byte) error {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	out := bufio.NewWriter(os.Stdout)
	_, _ = out.Write(binary.LittleEndian.AppendUint32([]byte{kind}, uint32(size)))
	for _, part := range parts {
		_, _ = out.Write(part)
	}
	return out.Flush() // which returns any earlier error
}
