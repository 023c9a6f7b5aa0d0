package fsshell

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
)

// isObject reports whether an absolute path is in S3.
func isObject(uri string) bool {
	return strings.HasPrefix(uri, "s3a://") || strings.HasPrefix(uri, "s3://")
}

// inStoreOrder puts a folder's entries as Hadoop's shell has them where it does
// not sort. From S3 it gets the files, and then the folders by their keys.
func inStoreOrder(entries []item) []item {
	if len(entries) == 0 || !isObject(entries[0].Path) {
		return entries
	}
	files := slices.DeleteFunc(slices.Clone(entries), item.isDir)
	folders := slices.DeleteFunc(entries, func(it item) bool { return !it.isDir() })
	slices.SortFunc(folders, func(a, b item) int { return strings.Compare(a.Path+"/", b.Path+"/") })
	return append(files, folders...)
}

// keepParent saves a folder in S3 from vanishing with its last entry. As in
// Hadoop, a user who may only delete does without.
func (c *call) keepParent(gone item) error {
	if !isObject(gone.Path) {
		return nil
	}
	if err := gone.fsys.Mkdir(c.ctx, join(gone.Path, ".."), 0o777); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}
