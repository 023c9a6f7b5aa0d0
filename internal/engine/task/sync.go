package task

import (
	"context"

	"golang.org/x/sync/errgroup"

	"example.com/tuskless/storage"
)

// syncsAtOnce lets a file system commit many files in one go.
const syncsAtOnce = 64

// SyncFiles syncs the files under attempts' folders. The committer syncs the output's folders itself.
func SyncFiles(ctx context.Context, fsys storage.FS, folders []string) error {
	return syncFolders(ctx, fsys, folders, false, func() {})
}

// syncFolders calls alive as it goes.
func syncFolders(ctx context.Context, fsys storage.FS, folders []string, foldersToo bool, alive func()) error {
	syncs, ctx := errgroup.WithContext(ctx)
	syncs.SetLimit(syncsAtOnce)
	sync := func(path string) {
		alive()
		syncs.Go(func() error { return fsys.Sync(ctx, path) })
	}
	for _, folder := range folders {
		for info, err := range storage.Walk(ctx, fsys, folder) {
			if err != nil {
				syncs.Go(func() error { return err })
				return fromStorage(syncs.Wait())
			}
			if info.Mode.IsRegular() || foldersToo && info.Mode.IsDir() {
				sync(info.Path)
			}
		}
		if foldersToo {
			sync(folder)
		}
	}
	return fromStorage(syncs.Wait())
}
