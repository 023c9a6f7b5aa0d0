package input_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"

	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

// unblocked is a format of lines that reads [input.TextBlocks], and cuts them apart. It
// has the offsets inside a block from [input.Text].
type unblocked struct{ input.Text }

func (f unblocked) Open(ctx context.Context, env input.Env, split input.Split) (_ input.Reader[int64, []byte], err error) {
	r := new(unblocker)
	env.Bundled = func(records int) { r.announced = records }
	if r.blocks, err = (input.TextBlocks{}).Open(ctx, env, split); err == nil {
		env.Count = nil
		r.Reader, err = f.Text.Open(ctx, env, split)
	}
	return r, err
}

type unblocker struct {
	input.Reader[int64, []byte]
	blocks    input.Reader[int64, input.Block]
	announced int
	lines     [][]byte
}

func (r *unblocker) Next() (int64, []byte, error) {
	offset, _, _ := r.Reader.Next()
	if len(r.lines) == 0 {
		r.announced = 1
		key, block, err := r.blocks.Next()
		if err != nil {
			return 0, nil, err
		}
		if r.lines = [][]byte{block.Text}; block.Lines > 1 {
			r.lines = bytes.Split(block.Text, []byte("\n"))
		}
		if len(r.lines) != block.Lines || r.announced != block.Lines || key != offset || r.blocks.Position() != r.Position() {
			return 0, nil, fmt.Errorf("%+v has the key %d at %v, and was announced as %d lines", block, key, r.blocks.Position(), r.announced)
		}
	}
	line := r.lines[0]
	r.lines = r.lines[1:]
	return offset, line, nil
}

func (r *unblocker) Close() error { return errors.Join(r.blocks.Close(), r.Reader.Close()) }

func ExampleTextBlocks() {
	ctx := context.Background()
	env := input.Env{Storage: storage.NewMemory(), Bundled: func(int) {}} // as a job sets it
	if err := storage.WriteFile(ctx, env.Storage, "/in", []byte("one\ntwo\r\nthree\nfour\n")); err != nil {
		log.Fatal(err)
	}
	splits, err := input.TextBlocks{}.Splits(ctx, env, []string{"/in"})
	if err != nil {
		log.Fatal(err)
	}
	reader, err := input.TextBlocks{}.Open(ctx, env, splits[0])
	if err != nil {
		log.Fatal(err)
	}
	offset, block, err := reader.Next()
	for ; err == nil; offset, block, err = reader.Next() {
		fmt.Printf("%d %d %q\n", offset, block.Lines, block.Text)
	}
	fmt.Println(err == io.EOF, reader.Close())
	// Output:
	// 0 1 "one"
	// 4 3 "two\nthree\nfour"
	// true <nil>
}
