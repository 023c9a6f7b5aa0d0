package remote

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"io"
	"strings"

	"example.com/tuskless/internal/engine/checkpoint"
	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/secret"
	"example.com/tuskless/internal/store/fileio"
	"example.com/tuskless/progress"
	"example.com/tuskless/run"
	"example.com/tuskless/storage"
)

// A Recipe lets another process build the same job.
type Recipe struct {
	Definition string
	Params     []byte
}

// An Order tells workers how to run one stage. In storage it is a table of
// offsets, the order itself, and then the assignments of each worker, so that a
// worker reads only its own.
type Order struct {
	Recipe
	Options run.Options
	JobID   string
	Shipped map[string]string
	Stage   progress.Stage
	Plan    task.Plan
	// Durable and Lasting are those of the stage's [checkpoint.Store].
	Durable, Lasting bool
	Replay
}

// A Replay lets a worker take a pipeline's code up to its stage.
type Replay struct {
	// Actions counts the driver's finished calls that ran stages. Values are what its calls returned.
	Actions int
	Values  []Value
}

// A Value is records that the driver has fetched.
type Value struct {
	Records int64
	// Data holds each record after its size. A large value is instead in the checkpoint Name in Folder.
	Data         []byte
	Folder, Name string
}

// An assignment is a batch, and what its tasks read.
type assignment struct {
	checkpoint.Todo
	Splits  []task.Split
	Spans   [][]task.Span
	Numbers []int
}

const offsetSize = 8

func (r *stageRun) writeOrder(ctx context.Context) error {
	head := Order{r.Recipe, r.workerOptions(), r.JobID, r.Shipped, r.stage.Name, r.stage.Plan, r.store.Durable, r.store.Lasting, r.Replay}
	start := uint64(len(r.todo)+2) * offsetSize
	offsets := binary.BigEndian.AppendUint64(nil, start)
	var sections bytes.Buffer
	for i := range 1 + len(r.todo) {
		var section any = head
		if i > 0 {
			section = r.assignments(r.todo[i-1])
		}
		if err := gob.NewEncoder(&sections).Encode(section); err != nil {
			return err
		}
		offsets = binary.BigEndian.AppendUint64(offsets, start+uint64(sections.Len()))
	}
	return fileio.Write(ctx, r.Storage, r.mailbox.orderPath(), io.MultiReader(bytes.NewReader(offsets), &sections))
}

func (r *stageRun) assignments(batches []checkpoint.Todo) (all []assignment) {
	for _, todo := range batches {
		own := assignment{Todo: todo}
		if s := r.stage; s.ReadsFiles {
			for number := range todo.All {
				own.Splits = append(own.Splits, s.Split(number))
			}
		} else if s.Spans != nil {
			own.Spans = s.Spans[todo.First:todo.End]
		}
		if numbers := r.stage.Numbers; numbers != nil {
			own.Numbers = numbers[todo.First:todo.End]
		}
		all = append(all, own)
	}
	return all
}

func readOrder(ctx context.Context, fsys storage.FS, path string, index int) (head Order, own []assignment, err error) {
	file, err := fsys.Open(ctx, path)
	if err != nil {
		return head, own, err
	}
	defer file.Close()
	if err = readSection(file, 0, &head); err == nil {
		err = readSection(file, 1+index, &own)
	}
	if err != nil {
		err = fmt.Errorf("reading the plan %s: %w", path, err)
	}
	return head, own, err
}

func readSection(file storage.File, section int, into any) error {
	var offsets [2 * offsetSize]byte
	if _, err := file.ReadAt(offsets[:], int64(section)*offsetSize); err != nil {
		return err
	}
	start, end := binary.BigEndian.Uint64(offsets[:]), binary.BigEndian.Uint64(offsets[offsetSize:])
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if start > end || end > uint64(info.Size) {
		return fmt.Errorf("it has no section %d", section)
	}
	encoded := make([]byte, end-start)
	if n, err := file.ReadAt(encoded, int64(start)); n < len(encoded) {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(encoded)).Decode(into)
}

// An address is all that a worker's command line says, but for its batch. As one
// word of base 64 it passes through any engine's quoting.
type address struct {
	Mailbox string
	// Storage holds the settings with which the mailbox can be reached.
	Storage map[string]string
}

func (r *stageRun) encodeAddress() (string, error) {
	a := address{r.mailbox.Folder, map[string]string{}}
	if configured, ok := r.Storage.(interface{ Settings() map[string]string }); ok {
		for name, value := range configured.Settings() {
			if family, _, _ := strings.Cut(name, "."); (family == "fs" || family == "dfs" || family == "hadoop") && !secret.In(name) {
				a.Storage[name] = value
			}
		}
	}
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(a)
	return base64.RawURLEncoding.EncodeToString(encoded.Bytes()), err
}

func decodeAddress(word string) (a address, err error) {
	err = gob.NewDecoder(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(word))).Decode(&a)
	return a, err
}
