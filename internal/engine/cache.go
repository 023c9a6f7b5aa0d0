package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/tuskless/internal/depends"
	"example.com/tuskless/internal/engine/checkpoint"
	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/fileio"
	"example.com/tuskless/internal/outdir"
	"example.com/tuskless/storage"
)

// The cache is a checkpoint store that outlives its job, for the stages that read files:
//
//	DIR/.tuskless-cache-1/JOB/              a store for each job, by its name and its parameters or commands
//	DIR/.tuskless-cache-1/JOB/last-output   where that job last wrote, and by its time when
//	DIR/.tuskless-cache-1/JOB/running/ID/   the heartbeat of each run that is using the store
const (
	cacheFormat                 = ".tuskless-cache-1"
	lastOutputName, runningName = "last-output", "running"
	// maxCacheAge is how long the work of a job that is no longer run is kept.
	maxCacheAge  = 30 * 24 * time.Hour
	copiesAtOnce = 8
)

type cache struct {
	source
	stopBeat func()
	inUse    map[string]nameSet // by stage folder
}

func (j *job) isCached(s *Stage) bool { return j.cache != nil && s.plan.ReadsFiles }

// checkCache refuses a cache that the commit would remove, or that would stand in its way.
func (j *job) checkCache() error {
	if j.Cache == "" {
		return nil
	}
	folder, err := j.Storage.Abs(j.Cache)
	if err == nil && strings.HasPrefix(folder+"/", j.folder+"/") {
		err = fmt.Errorf("the cache %s is in the output folder: give it a folder of its own", j.Cache)
	}
	return err
}

func (j *job) openCache(ctx context.Context) error {
	if j.Cache == "" {
		return nil
	}
	folder, err := j.Storage.Abs(j.Cache)
	if err != nil {
		return err
	}
	folder = strings.TrimSuffix(folder, "/") + "/" + cacheFormat
	c := &cache{inUse: map[string]nameSet{}}
	c.Store = checkpoint.Store{
		Storage: j.Storage, Durable: j.Resume, Lasting: true,
		Folder: folder + "/" + string(checkpoint.KeyOf(j.recipe.Definition, depends.Identity(j.dependencies()))),
	}
	if err := cmp.Or(j.Storage.Mkdir(ctx, c.Folder, 0o700), j.Storage.Mkdir(ctx, c.lease(j), 0o777)); err != nil {
		return fmt.Errorf("cannot use the cache %s: %w", j.Cache, err)
	}
	if c.stopBeat, err = outdir.Beat(ctx, j.Storage, c.lease(j)); errors.Is(err, fs.ErrNotExist) {
		return j.openCache(ctx) // another job has just trimmed the cache
	} else if err != nil {
		return err
	}
	j.cache = c
	var change string
	if c.digest, change, err = c.Compare(ctx, j.snapshot); change != "" {
		j.Monitor.Warn("nothing in the cache is reused: " + change)
	}
	return err
}

func (c *cache) lease(j *job) string { return c.Folder + "/" + runningName + "/" + j.JobID }

func (j *job) closeCache(ctx context.Context) {
	if c := j.cache; c != nil {
		c.stopBeat()
		_ = j.Storage.Remove(context.WithoutCancel(ctx), c.lease(j)) // or the next run sees that it is dead
	}
}

// copyFromCache notes that a stage's entries are in use, and returns copies of their
// folders in the work folder. Part files are named for their task's place in this run.
func (j *job) copyFromCache(ctx context.Context, s *Stage, outcomes []task.Outcome) (folders []string, err error) {
	inUse := nameSet{}
	j.cache.inUse[s.Name.ID()] = inUse
	copies, ctx := errgroup.WithContext(ctx)
	copies.SetLimit(copiesAtOnce)
	for _, done := range outcomes {
		inUse.add(path.Base(done.Output.File), done.Checkpoint)
		for _, from := range done.Folders {
			to := j.workFolder + "/" + path.Base(from)
			inUse.add(path.Base(from))
			folders = append(folders, to)
			copies.Go(func() error { return j.copyFolder(ctx, from, to, done.Part, s.plan.FirstPart+done.Batch.First) })
		}
	}
	return folders, copies.Wait()
}

func (j *job) copyFolder(ctx context.Context, from, to string, oldPart, newPart int) error {
	if err := j.Storage.Mkdir(ctx, to, 0o777); err != nil {
		return err
	}
	for info, err := range storage.Walk(ctx, j.Storage, from) {
		name, number := strings.TrimPrefix(info.Path, from), fmt.Sprintf("-%05d", oldPart)
		if at := strings.LastIndex(name, number); at >= 0 && strings.HasSuffix(from, task.PartsSuffix) {
			name = fmt.Sprintf("%s-%05d%s", name[:at], newPart, name[at+len(number):])
		}
		if err == nil && info.Mode.IsDir() {
			err = j.Storage.Mkdir(ctx, to+name, 0o777)
		} else if err == nil {
			err = fileio.Copy(ctx, j.Storage, info.Path, j.Storage, to+name)
		}
		if err != nil {
			return task.GoneIfAbsent(err)
		}
	}
	return nil
}

// trimCache follows the commit. It removes what this run did not use of the job's work,
// and the work of jobs that this one has replaced or that are no longer run.
func (j *job) trimCache(ctx context.Context) {
	if j.cache == nil || j.Sample > 0 {
		return
	}
	if err := cmp.Or(j.trimOwnWork(ctx), j.trimOtherJobs(ctx)); err != nil {
		j.Monitor.Warn(fmt.Sprintf("the next run will trim the cache: %v", err))
	}
}

func (j *job) trimOwnWork(ctx context.Context) error {
	c := j.cache
	if j.isShared(ctx, c.Folder) {
		return nil
	}
	err := c.Clear(ctx, slices.AppendSeq([]string{runningName}, maps.Keys(c.inUse))...)
	for id, names := range c.inUse {
		stage := checkpoint.Store{Storage: j.Storage, Folder: c.Folder + "/" + id}
		err = cmp.Or(err, stage.Sweep(ctx, names.has))
	}
	return cmp.Or(err, c.Put(ctx, lastOutputName, j.folder))
}

func (j *job) trimOtherJobs(ctx context.Context) error {
	all := checkpoint.Store{Storage: j.Storage, Folder: fileio.Parent(j.cache.Folder)}
	return all.Sweep(ctx, func(name string) bool {
		folder := all.Folder + "/" + name
		var lastOutput string
		_, _ = all.Get(ctx, name+"/"+lastOutputName, &lastOutput)
		var lastUse time.Time
		entries, err := j.Storage.List(ctx, folder) // another user's cannot be listed
		for _, entry := range entries {
			if entry.ModTime.After(lastUse) {
				lastUse = entry.ModTime
			}
		}
		isOld := !lastUse.IsZero() && time.Since(lastUse) > maxCacheAge
		return folder == j.cache.Folder || err != nil || lastOutput != j.folder && !isOld || j.isShared(ctx, folder)
	})
}

// isShared reports whether another run may be using a job's store. It clears the heartbeats of dead ones.
func (j *job) isShared(ctx context.Context, folder string) (shared bool) {
	runs := checkpoint.Store{Storage: j.Storage, Folder: folder + "/" + runningName}
	err := runs.Sweep(ctx, func(id string) bool {
		lease := runs.Folder + "/" + id
		beats, _ := storage.Names(ctx, j.Storage, lease) // a run that has none yet starts again
		isLive := id == j.JobID || len(beats) > 0 && !outdir.Abandoned(ctx, j.Storage, lease)
		shared = shared || isLive && id != j.JobID
		return isLive
	})
	return shared || err != nil
}
