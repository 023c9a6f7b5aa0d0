package output

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"example.com/tuskless/internal/store/fileio"
	"example.com/tuskless/internal/store/outdir"
	"example.com/tuskless/storage"
)

// checkDestination refuses an output path that is taken, unless it may be replaced.
func (d *draft) checkDestination(ctx context.Context, siblings []string) error {
	info, err := d.Storage.Stat(ctx, d.Folder)
	switch _, name := fileio.Split(d.Folder); {
	case errors.Is(err, fs.ErrNotExist) && slices.Contains(siblings, name): // a link that leads nowhere
		return outdir.Exists(d.Folder)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !d.Overwrite:
		return outdir.Exists(d.Folder)
	case !info.Mode.IsDir():
		return outdir.NotFolder(d.Folder)
	}
	d.earlier = &info
	if err := d.checkHoldsNoInput(ctx); err != nil {
		return err
	}
	if err := d.checkIsOutput(ctx); err != nil {
		return err
	}
	return d.checkIsNotCurrent(ctx)
}

// checkHoldsNoInput looks for the output above each input, both as the input is
// spelled and where it leads. IDs see through links, mounts and letter case.
func (d *draft) checkHoldsNoInput(ctx context.Context) error {
	checked := map[string]bool{}
	for _, input := range d.Inputs {
		resolved, err := resolve(ctx, storage.For(d.allStores, input), input)
		if err != nil {
			return err
		}
		for _, path := range []string{input, resolved} {
			for ; !checked[path]; path = fileio.Parent(path) {
				checked[path] = true
				info, err := d.allStores.Stat(ctx, path)
				if err != nil && !errors.Is(err, fs.ErrNotExist) {
					return err
				}
				if path == d.Folder || info.ID != "" && info.ID == d.earlier.ID {
					return outdir.HoldsInput(d.Folder, input)
				}
			}
		}
	}
	return nil
}

// checkIsOutput refuses a folder that holds anything but one job's output.
func (d *draft) checkIsOutput(ctx context.Context) error {
	return outdir.CheckReplaceable(ctx, d.Storage, d.Folder, func(yield func(outdir.File, error) bool) {
		d.walkEarlier(ctx, d.Folder, "", yield)
	})
}

// walkEarlier yields the files, links and empty folders below folder, with prefix before each name.
func (d *draft) walkEarlier(ctx context.Context, folder, prefix string, yield func(outdir.File, error) bool) bool {
	entries, err := d.Storage.List(ctx, folder)
	if err == nil {
		err = d.checkWritable(folder)
	}
	if err != nil || len(entries) == 0 && prefix != "" {
		return yield(outdir.File{Name: prefix}, err)
	}
	for _, entry := range entries {
		_, name := fileio.Split(entry.Path)
		if isFolder, err := isOwnFolder(ctx, d.Storage, entry); isFolder {
			if !d.walkEarlier(ctx, entry.Path, prefix+name+"/", yield) {
				return false
			}
		} else if !yield(outdir.File{Name: prefix + name, ModTime: entry.ModTime}, err) {
			return false
		}
	}
	return true
}
