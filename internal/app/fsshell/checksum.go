package fsshell

import (
	"path"

	"example.com/tuskless/internal/store/outdir"
	"example.com/tuskless/storage"
)

// isChecksum reports whether info is one of the files that Hadoop keeps beside
// local ones and never shows. They would be garbage in -cat and -getmerge.
func isChecksum(info storage.Info) bool {
	name := path.Base(info.Path)
	return path.IsAbs(info.Path) && info.Mode.IsRegular() && len(name) > len("..crc") && name[0] == '.' && path.Ext(name) == ".crc"
}

// isManifest reports whether it is the list of an output's files. That is copied
// and removed with the output, but is no part of its data.
func (it item) isManifest() bool { return it.base() == outdir.ManifestName }

// dropChecksum follows a change to a file, after which Hadoop would call it corrupt.
func (c *call) dropChecksum(it item) error {
	if !path.IsAbs(it.Path) {
		return nil
	}
	if info, err := it.fsys.Stat(c.ctx, join(it.Path, "../."+it.base()+".crc")); err == nil && isChecksum(info) {
		return it.fsys.Remove(c.ctx, info.Path)
	}
	return nil
}
