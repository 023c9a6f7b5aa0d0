package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"
	"syscall"
)

// An Opener returns the store at a root such as "hdfs://namenode:8020" or
// "s3a://bucket". The settings have Hadoop's names. The store takes and gives
// whole URIs, and should reach the network only when it is used.
type Opener func(root string, settings map[string]string) (FS, error)

var openers sync.Map // by scheme

// Register makes a scheme known to every [Mux].
func Register(scheme string, open Opener) { openers.Store(scheme, open) }

// A Mux is all stores as one: it routes each path by its scheme. An absolute path
// with none is local. It has no optional interfaces; [For] finds the store that may.
type Mux struct {
	settings map[string]string
	stores   sync.Map // of func() (FS, error), by root
}

// NewMux returns a Mux that opens its stores with settings. Among them
// fs.defaultFS says where Abs puts a path with no scheme.
func NewMux(settings map[string]string) *Mux { return &Mux{settings: settings} }

// Settings returns those that the Mux was made with.
func (m *Mux) Settings() map[string]string { return m.settings }

// A Router is an FS that hands paths on to others.
type Router interface {
	// Route returns the FS for an absolute path.
	Route(path string) (FS, error)
}

// For returns the store that holds an absolute path, or fsys if it knows no other.
func For(fsys FS, path string) FS {
	if router, ok := fsys.(Router); ok {
		if store, err := router.Route(path); err == nil {
			return store
		}
	}
	return fsys
}

// Route implements [Router].
func (m *Mux) Route(path string) (FS, error) {
	root := rootOf(path)
	if root == "" {
		return Local{}, nil
	}
	open, ok := m.stores.Load(root)
	if !ok {
		open, _ = m.stores.LoadOrStore(root, sync.OnceValues(func() (FS, error) { return m.open(root) }))
	}
	return open.(func() (FS, error))()
}

func (m *Mux) open(root string) (FS, error) {
	if err := refuseLogin(root); err != nil {
		return nil, err
	}
	scheme, _, _ := strings.Cut(root, "://")
	open, ok := openers.Load(scheme)
	switch {
	case ok:
		return open.(Opener)(root, m.settings)
	case scheme == "hdfs":
		return nil, pathError("open", root, errors.New("the program must first call hdfs.Register"))
	case scheme == "s3" || scheme == "s3a":
		return nil, pathError("open", root, errors.New("the program must first call s3.Register"))
	}
	return nil, pathError("open", root, fmt.Errorf("the scheme %s:// is not supported", scheme))
}

// Abs is for paths as users write them. To give it back one of its own results,
// spell that with [URI], or a local path might be taken for the default store's.
func (m *Mux) Abs(path string) (string, error) {
	if scheme, rest, ok := strings.Cut(path, ":/"); ok && !strings.HasPrefix(rest, "/") && strings.EqualFold(scheme, "hdfs") {
		path = "hdfs:///" + rest
	}
	where := path
	if rootOf(path) == "" && !isFileURI(path) {
		where = strings.TrimSpace(m.settings["fs.defaultFS"])
		if rootOf(where) == "" && where != "" && where != "local" && !isFileURI(where) {
			return "", pathError("resolve", path, errors.New("fs.defaultFS must be a URI, such as hdfs://namenode:8020 or file:///"))
		}
	}
	store, err := m.Route(where)
	if err != nil {
		return "", err
	}
	return store.Abs(path)
}

func routed[T any](m *Mux, path string, call func(FS) (T, error)) (result T, err error) {
	store, err := m.Route(path)
	if err != nil {
		return result, err
	}
	return call(store)
}

func (m *Mux) do(path string, call func(FS) error) error {
	store, err := m.Route(path)
	if err != nil {
		return err
	}
	return call(store)
}

// Stat implements [FS].
func (m *Mux) Stat(ctx context.Context, path string) (Info, error) {
	return routed(m, path, func(store FS) (Info, error) { return store.Stat(ctx, path) })
}

// List implements [FS].
func (m *Mux) List(ctx context.Context, folder string) ([]Info, error) {
	return routed(m, folder, func(store FS) ([]Info, error) { return store.List(ctx, folder) })
}

// Open implements [FS].
func (m *Mux) Open(ctx context.Context, path string) (File, error) {
	return routed(m, path, func(store FS) (File, error) { return store.Open(ctx, path) })
}

// Create implements [FS].
func (m *Mux) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	return routed(m, path, func(store FS) (io.WriteCloser, error) { return store.Create(ctx, path) })
}

// Mkdir implements [FS].
func (m *Mux) Mkdir(ctx context.Context, folder string, perm fs.FileMode) error {
	return m.do(folder, func(store FS) error { return store.Mkdir(ctx, folder, perm) })
}

// Rename fails with [syscall.EXDEV] from one store to another.
func (m *Mux) Rename(ctx context.Context, from, to string) error {
	return m.do(to, func(store FS) error {
		if rootOf(from) != rootOf(to) {
			return pathError("rename", to, syscall.EXDEV)
		}
		return store.Rename(ctx, from, to)
	})
}

// Remove implements [FS].
func (m *Mux) Remove(ctx context.Context, path string) error {
	return m.do(path, func(store FS) error { return store.Remove(ctx, path) })
}

// Sync implements [FS].
func (m *Mux) Sync(ctx context.Context, path string) error {
	return m.do(path, func(store FS) error { return store.Sync(ctx, path) })
}

// Close closes the stores that are an [io.Closer]. They open again if need be.
func (m *Mux) Close() (err error) {
	m.stores.Range(func(root, open any) bool {
		m.stores.Delete(root)
		store, _ := open.(func() (FS, error))()
		if closer, ok := store.(io.Closer); ok {
			err = errors.Join(err, closer.Close())
		}
		return true
	})
	return err
}
