package output

import (
	"context"
	"errors"
	"sync"

	"example.com/tuskless/internal/outdir"
	"example.com/tuskless/storage"
)

// hold makes work this job's folder.
func (d *draft) hold(ctx context.Context, work string) error {
	unlock, err := tryLock(ctx, d.Storage, work)
	switch {
	case err == nil:
		d.release = sync.OnceFunc(unlock)
	case !errors.Is(err, errors.ErrUnsupported):
		return err
	case !d.Resume:
		if err := d.beat(ctx, work); err != nil {
			return err
		}
	}
	d.work = work
	return nil
}

func (d *draft) beat(ctx context.Context, work string) error {
	info, err := d.Storage.Stat(ctx, work)
	if err != nil {
		return err
	}
	stop, err := outdir.Beat(ctx, d.Storage, work)
	if err == nil {
		d.workID, d.release = info.ID, stop
	}
	return err
}

// checkHeld fails a job that was taken for dead, whose tasks may since have made the folder anew.
func (d *draft) checkHeld(ctx context.Context) error {
	if d.workID == "" {
		return nil
	}
	now, err := d.Storage.Stat(ctx, d.work)
	if err == nil && now.ID != d.workID {
		return outdir.WorkRemoved(d.work)
	}
	return err
}

func tryLock(ctx context.Context, fsys storage.FS, folder string) (unlock func(), err error) {
	if locker, ok := fsys.(storage.Locker); ok {
		return locker.TryLock(ctx, folder)
	}
	return nil, errors.ErrUnsupported
}
