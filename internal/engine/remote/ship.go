package remote

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/tuskless/internal/store/fileio"
	"example.com/tuskless/storage"
)

// Ship copies the job's local files and folders to where workers can read them.
func (e *Executor) Ship(ctx context.Context, names []string) error {
	const atOnce = 8
	copies, ctx := errgroup.WithContext(ctx)
	copies.SetLimit(atOnce)
	e.Shipped = map[string]string{}
	for i, name := range names {
		to := fmt.Sprintf("%s/shipped/%d/%s", e.WorkFolder, i, filepath.Base(name))
		e.Shipped[name] = to
		if err := e.shipTree(ctx, copies, name, to); err != nil {
			return cmp.Or(copies.Wait(), fmt.Errorf("cannot ship %s: %w", name, err))
		}
	}
	return copies.Wait()
}

func (e *Executor) shipTree(ctx context.Context, copies *errgroup.Group, from, to string) error {
	top, err := storage.Local{}.Stat(ctx, from)
	if err != nil {
		return err
	}
	if !top.Mode.IsDir() {
		copies.Go(func() error { return fileio.Copy(ctx, storage.Local{}, top.Path, e.Storage, to) })
		return nil
	}
	for info, err := range storage.Walk(ctx, storage.Local{}, top.Path) {
		switch to := to + strings.TrimPrefix(info.Path, top.Path); {
		case err != nil:
			return err
		case strings.Contains(to[len(e.WorkFolder):], "/.tuskless-"): // this very copy, if the output is in there
		case info.Mode.IsRegular():
			copies.Go(func() error { return fileio.Copy(ctx, storage.Local{}, info.Path, e.Storage, to) })
		case info.Mode.IsDir():
			copies.Go(func() error { return e.Storage.Mkdir(ctx, to, 0o777) })
		}
	}
	return e.Storage.Mkdir(ctx, to, 0o777)
}
