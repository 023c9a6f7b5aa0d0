package s3

import (
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/tuskless/internal/store/fileio"
)

// The jobs for the output PARENT/NAME work in PARENT/.tuskless/NAME/ID. A file
// made there under attempt_*/ is pending: its bytes are an upload to the key
// that it will have in the output, and a record of that upload lies in its
// place. The path alone says so, and so every process agrees.
const (
	workName     = ".tuskless"
	recordSuffix = ".tuskless-pending"
	shellDraft   = "._COPYING_" // marks what the shell writes and then renames
)

var errPending = errors.New("a task's output on S3 cannot be read or renamed before the job commits")

// finalKey returns the key in the output of a file that would be pending.
func finalKey(key string) (final string, pending bool) {
	// Only a plain object can be renamed.
	if !strings.Contains(key, workName+"/") || strings.Contains(key, shellDraft) {
		return "", false
	}
	names := strings.Split(key, "/")
	for i := len(names) - 5; i >= 0; i-- { // a chain's steps have work folders inside its own
		if names[i] == workName && strings.HasPrefix(names[i+3], "attempt_") {
			return strings.Join(slices.Concat(names[:i], names[i+1:i+2], names[i+4:]), "/"), true
		}
	}
	return "", false
}

// recorded returns the pending file that key is the record of, if it is one.
func recorded(key string) (file string, ok bool) {
	if file, ok = strings.CutSuffix(key, recordSuffix); ok {
		_, ok = finalKey(file)
	}
	return file, ok
}

// beginPending records the upload at once, so that it can be aborted if this process dies.
func (s *store) beginPending(ctx context.Context, file string, u *upload) error {
	if err := s.beginUpload(ctx, u, exclusive); err != nil {
		return err
	}
	err := s.putJSON(context.WithoutCancel(ctx), file+recordSuffix, u, exclusive)
	if err != nil {
		_ = s.abort(ctx, u)
	}
	return err
}

func (s *store) readRecord(ctx context.Context, file string) (*upload, error) {
	var u upload
	err := s.getJSON(ctx, file+recordSuffix, &u)
	u.Key, _ = finalKey(file)
	return &u, err
}

func (s *store) findPending(ctx context.Context, key string) (object, error) {
	u, err := s.readRecord(ctx, key)
	return object{key: key, etag: u.Stamp, size: u.Size, pending: true}, err
}

// discard deletes an object, and first aborts the upload if it is a record.
func (s *store) discard(ctx context.Context, key string) error {
	if file, ok := recorded(key); ok {
		u, err := s.readRecord(ctx, file)
		if err != nil {
			return fileio.UnlessAbsent(err)
		}
		if err := s.abort(ctx, u); err != nil {
			return err
		}
	}
	return s.delete(ctx, key)
}
