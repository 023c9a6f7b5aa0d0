package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"

	"example.com/tuskless/internal/fileio"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

// A keep is the record, in the work folder of a run with Resume, of the batches
// that are done: the job's fingerprint, the cuts of its total order, and a file
// for each outcome.
type keep struct {
	storage      storage.FS
	work, folder string
	// earlier holds what other runs left.
	earlier map[progress.Stage][]*outcome
	inUse   atomic.Bool
}

type keptOutcome struct {
	Outcome *outcome
	Sizes   fileSizes
}

// openKeep takes over what is still of use in the work folder, and clears the rest.
func (d *driver) openKeep(ctx context.Context, now fingerprint) (*keep, error) {
	k := &keep{
		storage: d.Storage, work: d.plan.WorkFolder, folder: d.plan.WorkFolder + "/kept",
		earlier: map[progress.Stage][]*outcome{},
	}
	then, err := storage.ReadFile(ctx, k.storage, k.fingerprintPath())
	var unchanged bool
	if err == nil {
		now, unchanged = d.isUnchanged(now, fingerprint(then))
	}
	switch {
	case unchanged:
		if err := k.update(ctx, now, fingerprint(then)); err != nil {
			return nil, err
		}
		var found bool
		if found, err = decodeFile(ctx, k.storage, k.cutsPath(), &d.plan.Cuts); found {
			if err = k.adopt(ctx); err == nil {
				maps, _ := d.executor.mapBatches()
				err = k.load(ctx, maps, d.plan.Reduces)
			}
		}
	case err == nil, errors.Is(err, fs.ErrNotExist):
		err = k.reset(ctx, now)
	}
	if err != nil {
		return nil, err
	}
	return k, k.sweep(ctx)
}

func (k *keep) fingerprintPath() string { return k.folder + "/fingerprint" }
func (k *keep) cutsPath() string        { return k.folder + "/cuts" }

func (k *keep) path(stage progress.Stage, b batch) string {
	return fmt.Sprintf("%s/%s-%d-%d", k.folder, stage, b.First, b.End)
}

func (k *keep) reset(ctx context.Context, now fingerprint) error {
	if err := k.storage.Remove(ctx, k.folder); err != nil {
		return err
	}
	if err := k.storage.Mkdir(ctx, k.folder, 0o777); err != nil {
		return err
	}
	return k.store(ctx, k.fingerprintPath(), []byte(now))
}

// update stores a fingerprint that knows of more logs. A kill in its midst only loses work.
func (k *keep) update(ctx context.Context, now, earlier fingerprint) error {
	if now == earlier {
		return nil
	}
	if err := k.storage.Remove(ctx, k.fingerprintPath()); err != nil {
		return err
	}
	return k.store(ctx, k.fingerprintPath(), []byte(now))
}

// adopt records what workers finished after an earlier run's driver had died.
func (k *keep) adopt(ctx context.Context) error {
	names, err := storage.Names(ctx, k.storage, k.work)
	if err != nil {
		return err
	}
	for _, name := range names {
		jobID, stage, _ := strings.Cut(name, "-")
		if !strings.HasPrefix(jobID, "job_") {
			continue
		}
		entries, _, err := ledger{k.storage, k.work + "/" + name}.news(ctx, map[string]bool{})
		for _, e := range entries {
			if err == nil && e.Outcome != nil {
				err = k.addIfNew(ctx, progress.Stage(stage), e.Outcome)
			}
		}
		if err = fileio.UnlessAbsent(err); err != nil {
			return err
		}
	}
	k.inUse.Store(false) // until load has checked them
	return nil
}

// addIfNew leaves alone the record of a twin, which reducers may have read.
func (k *keep) addIfNew(ctx context.Context, stage progress.Stage, done *outcome) error {
	path := k.path(stage, done.Batch)
	if _, err := k.storage.Stat(ctx, path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := k.storage.Remove(ctx, path+draftSuffix); err != nil {
		return err
	}
	return k.add(ctx, stage, done)
}

func (k *keep) load(ctx context.Context, maps []batch, reducers int) error {
	for _, stage := range []struct {
		name    progress.Stage
		batches []batch
	}{{progress.Map, maps}, {progress.Reduce, oneEach(reducers)}} {
		for _, b := range stage.batches {
			done, err := k.read(ctx, k.path(stage.name, b))
			if err != nil {
				return err
			}
			if done != nil {
				k.earlier[stage.name] = append(k.earlier[stage.name], done)
				k.inUse.Store(true)
			}
		}
		// A mapper may not repeat itself, and all reducers must see the same output.
		if len(k.earlier[progress.Map]) < len(maps) {
			break
		}
	}
	return nil
}

// read returns no outcome if it is missing or not whole.
func (k *keep) read(ctx context.Context, path string) (*outcome, error) {
	var kept keptOutcome
	if found, err := decodeFile(ctx, k.storage, path, &kept); !found {
		return nil, err
	}
	for _, path := range append(kept.Outcome.Folders, kept.Outcome.File) {
		if path != "" && !strings.HasPrefix(path, k.work+"/") { // the folder was reached by another link
			return nil, nil
		}
	}
	if intact, err := kept.Sizes.areIntact(ctx, k.storage); !intact {
		return nil, err
	}
	return kept.Outcome, nil
}

// sweep removes the records that were not taken over, and then all files that no
// record names.
func (k *keep) sweep(ctx context.Context) error {
	wanted := map[string]bool{k.folder: true, k.fingerprintPath(): true, k.cutsPath(): k.inUse.Load()}
	for stage, outcomes := range k.earlier {
		for _, done := range outcomes {
			for _, path := range append([]string{k.path(stage, done.Batch), done.File}, done.Folders...) {
				wanted[path] = true
			}
		}
	}
	for _, folder := range []string{k.folder, k.work} {
		names, err := storage.Names(ctx, k.storage, folder)
		if err != nil {
			return err
		}
		for _, name := range names {
			if path := folder + "/" + name; !wanted[path] && !strings.HasPrefix(name, ".") { // those are the committer's
				if err := k.storage.Remove(ctx, path); err != nil {
					return err
				}
			}
		}
		if err := k.storage.Sync(ctx, folder); err != nil {
			return err
		}
	}
	return nil
}

// add records an outcome whose files are synced.
func (k *keep) add(ctx context.Context, stage progress.Stage, done *outcome) error {
	kept := keptOutcome{done, fileSizes{}}
	if done.File != "" {
		kept.Sizes[done.File] = done.Size
	}
	for _, folder := range done.Folders {
		if err := kept.Sizes.add(ctx, k.storage, folder, folder); err != nil {
			return err
		}
	}
	k.inUse.Store(true)
	return k.storeValue(ctx, k.path(stage, done.Batch), kept)
}

func (k *keep) storeValue(ctx context.Context, name string, value any) error {
	encoded, err := encodeFile(value)
	if err != nil {
		return err
	}
	return k.store(ctx, name, encoded)
}

const draftSuffix = ".new"

// store makes a file appear whole, and only after all else in the work folder is safe.
func (k *keep) store(ctx context.Context, name string, data []byte) error {
	draft := name + draftSuffix
	if err := storage.WriteFile(ctx, k.storage, draft, data); err != nil {
		return err
	}
	for _, path := range []string{draft, k.work} {
		if err := k.storage.Sync(ctx, path); err != nil {
			return err
		}
	}
	if err := k.storage.Rename(ctx, draft, name); err != nil {
		return err
	}
	return k.storage.Sync(ctx, k.folder)
}

// reuse takes the batches that are done out of a stage, and returns their outcomes.
func (d *driver) reuse(s *stage) ([]*outcome, error) {
	if d.keep == nil {
		return nil, nil
	}
	earlier, isDone := d.keep.earlier[s.name], map[batch]bool{}
	for _, done := range earlier {
		isDone[done.Batch] = true
		if err := d.monitor.add(s.name, done, progress.ReusedTasks); err != nil {
			return nil, err
		}
	}
	s.batches = slices.DeleteFunc(s.batches, func(b batch) bool { return isDone[b] })
	return earlier, nil
}
