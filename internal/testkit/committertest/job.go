package committertest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/tuskless/internal/store/outdir"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

// Tasks returns the files of a job's tasks, which make [NewOutput].
func Tasks() []Tree {
	return []Tree{{"part-00000": "new 0", "side/x/a": "a"}, {"part-00001": "new 1", "side/x/b": "b"}, {}}
}

// NewOutput is the output of [Tasks].
func NewOutput() Tree {
	return Tree{
		"_SUCCESS": "", "part-00000": "new 0", "part-00001": "new 1", "side/x/a": "a", "side/x/b": "b",
		outdir.ManifestName: manifestOf("side/x/a", "side/x/b"),
	}
}

// OldOutput shares some of its names with [NewOutput].
func OldOutput() Tree {
	return Tree{"_SUCCESS": "", "part-00000": "old 0", "part-00002": "old 2", "side/x/a": "old", outdir.ManifestName: manifestOf("side/x/a")}
}

// manifestOf spells out the stored format, which later releases must read.
func manifestOf(names ...string) string {
	return "tuskless manifest 1\x00" + strings.Join(names, "\x00") + "\x00"
}

// Winner returns the folder of a task's winning attempt.
func Winner(draft output.Draft, task int) string {
	return fmt.Sprintf("%s/attempt_%d", draft.WorkFolder(), task)
}

// Begin starts a job, which ends with the test at the latest.
func Begin(t *testing.T, to output.Destination) output.Draft {
	t.Helper()
	draft, err := begin(t.Context(), to)
	must(t, err)
	t.Cleanup(draft.Suspend)
	return draft
}

func begin(ctx context.Context, to output.Destination) (output.Draft, error) {
	return output.CommitterFor(to.Storage, to.Folder).Begin(ctx, to)
}

// Commit writes each task's files, and commits them.
func Commit(ctx context.Context, fsys storage.FS, draft output.Draft, tasks ...Tree) error {
	var winners []string
	for i, files := range tasks {
		winners = append(winners, Winner(draft, i))
		if err := WriteTree(ctx, fsys, winners[i], files); err != nil {
			return err
		}
	}
	return draft.Commit(ctx, winners)
}

// Run is a whole job.
func Run(ctx context.Context, to output.Destination, tasks ...Tree) error {
	draft, err := begin(ctx, to)
	if err != nil {
		return err
	}
	if err := Commit(ctx, to.Storage, draft, tasks...); err != nil {
		return errors.Join(err, draft.Abort(ctx))
	}
	return nil
}
