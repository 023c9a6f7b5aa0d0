package linked

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path"
	"strconv"
	"strings"
	"time"

	"example.com/tuskless/internal/store/fileio"
	"example.com/tuskless/storage"
)

const (
	// Root starts every path of a [Store]: HDFS, with no namenode.
	Root = "hdfs://"
	// Setting names the local folder that holds the paths under [Root].
	Setting = "dfs.tuskless.folder"
)

// A Store is a local folder that stands in for HDFS. It has every optional
// interface of [storage.Local].
type Store struct {
	disk   storage.Local
	folder string
	home   string // such as /user/ann
}

// Open returns the store in a folder, and makes the user's home there.
func Open(folder string) (*Store, error) {
	folder, err := storage.Local{}.Abs(folder)
	if err != nil {
		return nil, err
	}
	s := &Store{folder: folder, home: path.Join("/user", userName())}
	return s, os.MkdirAll(folder+s.home, 0o777)
}

func userName() string {
	if name := os.Getenv("HADOOP_USER_NAME"); name != "" {
		return name
	}
	if me, err := user.Current(); err == nil {
		return me.Username
	}
	return strconv.Itoa(os.Getuid())
}

// Abs starts a relative path at the user's home. The parent of the root is the root.
func (s *Store) Abs(name string) (string, error) {
	if name == "" {
		return "", &fs.PathError{Op: "resolve", Path: `""`, Err: errors.New("the path is empty")}
	}
	if rest, isURI := cutRoot(name); isURI {
		name = rest
	} else if !path.IsAbs(name) {
		name = s.home + "/" + name
	}
	return Root + path.Join("/", name), nil
}

func cutRoot(uri string) (name string, found bool) {
	if len(uri) < len(Root) || !strings.EqualFold(uri[:len(Root)], Root) {
		return uri, false
	}
	return uri[len(Root):], true
}

// onDisk returns the local path of a URI. Any other path came from Resolve, and is local already.
func (s *Store) onDisk(uri string) string {
	if name, isURI := cutRoot(uri); isURI {
		return path.Join(s.folder, path.Join("/", name))
	}
	return uri
}

// Resolve returns a local path, so that the two names of one file compare equal.
func (s *Store) Resolve(ctx context.Context, uri string) (string, error) {
	return s.disk.Resolve(ctx, s.onDisk(uri))
}

// Stat implements [storage.FS].
func (s *Store) Stat(ctx context.Context, uri string) (storage.Info, error) {
	info, err := s.disk.Stat(ctx, s.onDisk(uri))
	info.Path = uri
	return info, err
}

// List implements [storage.FS].
func (s *Store) List(ctx context.Context, folder string) ([]storage.Info, error) {
	entries, err := s.disk.List(ctx, s.onDisk(folder))
	for i, entry := range entries {
		entries[i].Path = strings.TrimSuffix(folder, "/") + "/" + path.Base(entry.Path)
	}
	return entries, err
}

// Open implements [storage.FS].
func (s *Store) Open(ctx context.Context, uri string) (storage.File, error) {
	opened, err := s.disk.Open(ctx, s.onDisk(uri))
	if err != nil {
		return nil, err
	}
	return fileio.WithPath(opened, uri), nil
}

// Create implements [storage.FS].
func (s *Store) Create(ctx context.Context, uri string) (io.WriteCloser, error) {
	return s.disk.Create(ctx, s.onDisk(uri))
}

// Mkdir implements [storage.FS].
func (s *Store) Mkdir(ctx context.Context, folder string, perm fs.FileMode) error {
	return s.disk.Mkdir(ctx, s.onDisk(folder), perm)
}

// Rename implements [storage.FS].
func (s *Store) Rename(ctx context.Context, from, to string) error {
	return s.disk.Rename(ctx, s.onDisk(from), s.onDisk(to))
}

// Remove implements [storage.FS].
func (s *Store) Remove(ctx context.Context, uri string) error {
	return s.disk.Remove(ctx, s.onDisk(uri))
}

// Sync implements [storage.FS].
func (s *Store) Sync(ctx context.Context, uri string) error { return s.disk.Sync(ctx, s.onDisk(uri)) }

// Names implements [storage.Namer].
func (s *Store) Names(ctx context.Context, folder string) ([]string, error) {
	return s.disk.Names(ctx, s.onDisk(folder))
}

// Swap implements [storage.Swapper].
func (s *Store) Swap(ctx context.Context, a, b string) error {
	return s.disk.Swap(ctx, s.onDisk(a), s.onDisk(b))
}

// TryLock implements [storage.Locker].
func (s *Store) TryLock(ctx context.Context, folder string) (release func(), err error) {
	return s.disk.TryLock(ctx, s.onDisk(folder))
}

// IsShared implements [storage.Sharer].
func (s *Store) IsShared(uri string) bool { return s.disk.IsShared(s.onDisk(uri)) }

// Prune implements [storage.Pruner].
func (s *Store) Prune(ctx context.Context, folder string) error {
	return s.disk.Prune(ctx, s.onDisk(folder))
}

// Chmod implements [storage.Changer].
func (s *Store) Chmod(ctx context.Context, uri string, mode fs.FileMode) error {
	return s.disk.Chmod(ctx, s.onDisk(uri), mode)
}

// Chown implements [storage.Changer]. Like [storage.Local], it takes numbers.
func (s *Store) Chown(ctx context.Context, uri, owner, group string) error {
	return s.disk.Chown(ctx, s.onDisk(uri), owner, group)
}

// SetModTime implements [storage.Changer].
func (s *Store) SetModTime(ctx context.Context, uri string, modTime time.Time) error {
	return s.disk.SetModTime(ctx, s.onDisk(uri), modTime)
}
