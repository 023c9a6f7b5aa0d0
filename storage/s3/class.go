package s3

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"example.com/tuskless/internal/store/outdir"
)

// classOf returns the storage class of a new object. The setting is for the
// user's files alone: ours are read back, which an archive does not allow, and
// most are deleted before the least time that a colder class is billed for.
func (s *store) classOf(key string, mode putMode) types.StorageClass {
	isOurs := strings.Contains("/"+key, "/"+workName) || strings.Contains(key, shellDraft) || path.Base(key) == outdir.SuccessName
	if isOurs || mode == replacing { // a folder's marker, or a file that is put back
		return ""
	}
	return s.class
}

func isArchive(class types.ObjectStorageClass) bool {
	return class == types.ObjectStorageClassGlacier || class == types.ObjectStorageClassDeepArchive
}

// checkNotArchived refuses an output that its commit could not back up. It reads
// a byte of each archived file, since one may have been restored.
func (d *draft) checkNotArchived(ctx context.Context) error {
	archived := slices.DeleteFunc(slices.Clone(d.earlier), func(o object) bool { return !o.archived || o.size == 0 })
	return each(archived, func(_ int, o object) error {
		f := &file{ctx: ctx, store: d.store, key: o.key, pinned: &o}
		defer f.Close()
		if _, err := f.ReadAt(make([]byte, 1), 0); err != nil {
			return fmt.Errorf("the earlier output is archived, and so cannot be kept safe during the commit; remove or restore it first: %w", err)
		}
		return nil
	})
}
