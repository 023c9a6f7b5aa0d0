package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/tuskless/internal/fileio"
	"example.com/tuskless/storage"
)

// begin copies the job's local files and folders to where workers can read them.
func (r *remote) begin(ctx context.Context) error {
	const atOnce = 8
	copies, ctx := errgroup.WithContext(ctx)
	copies.SetLimit(atOnce)
	r.plan.Shipped = map[string]string{}
	for i, name := range r.job.Ship {
		to := fmt.Sprintf("%s/shipped/%d/%s", r.plan.WorkFolder, i, filepath.Base(name))
		r.plan.Shipped[name] = to
		if err := r.shipTree(ctx, copies, name, to); err != nil {
			return cmp.Or(copies.Wait(), fmt.Errorf("cannot ship %s: %w", name, err))
		}
	}
	return copies.Wait()
}

func (r *remote) shipTree(ctx context.Context, copies *errgroup.Group, from, to string) error {
	top, err := storage.Local{}.Stat(ctx, from)
	if err != nil {
		return err
	}
	if !top.Mode.IsDir() {
		copies.Go(func() error { return r.shipFile(ctx, top.Path, to) })
		return nil
	}
	for info, err := range storage.Walk(ctx, storage.Local{}, top.Path) {
		switch to := to + strings.TrimPrefix(info.Path, top.Path); {
		case err != nil:
			return err
		case strings.Contains(to[len(r.plan.WorkFolder):], "/.tuskless-"): // this very copy, if the output is in there
		case info.Mode.IsRegular():
			copies.Go(func() error { return r.shipFile(ctx, info.Path, to) })
		case info.Mode.IsDir():
			copies.Go(func() error { return r.Storage.Mkdir(ctx, to, 0o777) })
		}
	}
	return r.Storage.Mkdir(ctx, to, 0o777)
}

func (r *remote) shipFile(ctx context.Context, from, to string) error {
	source, err := storage.Local{}.Open(ctx, from)
	if err != nil {
		return err
	}
	defer source.Close()
	folder, _ := path.Split(to)
	if err := r.Storage.Mkdir(ctx, strings.TrimSuffix(folder, "/"), 0o777); err != nil {
		return err
	}
	return fileio.Write(ctx, r.Storage, to, io.NewSectionReader(source, 0, math.MaxInt64)) // whatever size it has by now
}

// Shipped returns where the attempt finds a file that the job ships.
func (a *Attempt) Shipped(name string) (storage.FS, string) {
	if copied, ok := a.runner.plan.Shipped[name]; ok {
		return a.runner.Storage, copied
	}
	return storage.Local{}, name
}
