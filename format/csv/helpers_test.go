package csv

import (
	"cmp"
	"errors"
	"io"
	"testing"

	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

// anyRows is the format under test.
type anyRows = Rows[*row.Row]

// A table is rows of cells.
type table [][]string

// store returns an Env in which /in holds text.
func store(t testing.TB, text string) input.Env {
	t.Helper()
	env := input.Env{Storage: storage.NewMemory()}
	if err := storage.WriteFile(t.Context(), env.Storage, "/in", []byte(text)); err != nil {
		t.Fatal(err)
	}
	return env
}

// readSplit returns a split's names and rows, up to any error. Like a job, it prefers
// the error of a wrong guess.
func readSplit(t testing.TB, format input.Format[int64, *row.Row], env input.Env, split input.Split) (names []string, rows table, err error) {
	t.Helper()
	check := func() error { return nil }
	if env.Guess != nil {
		env.Guess = func(given func() error) { check = given }
	}
	r, err := format.Open(t.Context(), env, split)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	for {
		_, next, err := r.Next()
		if err == io.EOF {
			return names, rows, nil
		} else if err != nil {
			return names, rows, cmp.Or(check(), err)
		}
		cells := make([]string, len(next.Values))
		for i, value := range next.Values {
			cells[i] = string(value.Data)
		}
		names, rows = next.Names, append(rows, cells)
	}
}

// readAll returns the names and then the rows of /in.
func readAll(t testing.TB, format input.Format[int64, *row.Row], env input.Env) (table, error) {
	t.Helper()
	splits, err := format.Splits(t.Context(), env, []string{"/in"})
	if err != nil {
		return nil, err
	}
	var all table
	for _, split := range splits {
		names, rows, err := readSplit(t, format, env, split)
		if err != nil {
			return all, err
		}
		if all == nil && rows != nil {
			all = table{names}
		}
		all = append(all, rows...)
	}
	return all, nil
}
