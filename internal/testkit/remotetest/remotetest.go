// Package remotetest lets tests reach a [storage.Memory] by URIs, as they would a remote store.
package remotetest

import (
	"context"
	"io"
	"io/fs"
	"path"
	"strings"

	"example.com/tuskless/internal/store/fileio"
	"example.com/tuskless/storage"
)

// A Store takes and gives URIs that start with Root. Its working folder is /home.
type Store struct {
	Root   string // such as "mem://host"
	Memory *storage.Memory
}

// New returns an empty store.
func New(root string) Store { return Store{root, storage.NewMemory()} }

// Register makes store the one for a scheme.
func Register(scheme string, store storage.FS) {
	storage.Register(scheme, func(string, map[string]string) (storage.FS, error) { return store, nil })
}

func (s Store) name(uri string) string { return strings.TrimPrefix(uri, s.Root) }

// Abs implements [storage.FS].
func (s Store) Abs(name string) (string, error) {
	if name == s.name(name) && !path.IsAbs(name) {
		name = "/home/" + name
	}
	return s.Root + path.Join("/", s.name(name)), nil
}

// Stat implements [storage.FS].
func (s Store) Stat(ctx context.Context, uri string) (storage.Info, error) {
	info, err := s.Memory.Stat(ctx, s.name(uri))
	info.Path = uri
	return info, err
}

// List implements [storage.FS].
func (s Store) List(ctx context.Context, uri string) ([]storage.Info, error) {
	infos, err := s.Memory.List(ctx, s.name(uri))
	for i := range infos {
		infos[i].Path = s.Root + infos[i].Path
	}
	return infos, err
}

// Open implements [storage.FS].
func (s Store) Open(ctx context.Context, uri string) (storage.File, error) {
	opened, err := s.Memory.Open(ctx, s.name(uri))
	if err != nil {
		return nil, err
	}
	return fileio.WithPath(opened, uri), nil
}

// Create implements [storage.FS].
func (s Store) Create(ctx context.Context, uri string) (io.WriteCloser, error) {
	return s.Memory.Create(ctx, s.name(uri))
}

// Mkdir implements [storage.FS].
func (s Store) Mkdir(ctx context.Context, uri string, perm fs.FileMode) error {
	return s.Memory.Mkdir(ctx, s.name(uri), perm)
}

// Rename implements [storage.FS].
func (s Store) Rename(ctx context.Context, from, to string) error {
	return s.Memory.Rename(ctx, s.name(from), s.name(to))
}

// Remove implements [storage.FS].
func (s Store) Remove(ctx context.Context, uri string) error {
	return s.Memory.Remove(ctx, s.name(uri))
}

// Sync implements [storage.FS].
func (s Store) Sync(ctx context.Context, uri string) error { return s.Memory.Sync(ctx, s.name(uri)) }
