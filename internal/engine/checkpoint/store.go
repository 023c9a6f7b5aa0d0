// Package checkpoint is the one record of finished work. A cluster's workers
// hand their results to the driver through it, and later runs take them from it.
//
// A store is a folder:
//
//	fingerprint              what the last run depended on, to say why work is redone
//	STAGE/KEY-ATTEMPT.done   a checksum and an [Entry]
//	STAGE/ATTEMPT.shuffle    the sorted output that an entry names
//	STAGE/KEY.plan           a checksum and a decision that must hold for all of a stage's tasks
//
// A key is a digest of the code, the settings and what the task read, so an entry
// of other work is never found. Each writer uses names of its own, so none needs
// a lock, and a file that is cut short or damaged counts as absent.
package checkpoint

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"

	"example.com/tuskless/internal/depends"
	"example.com/tuskless/internal/store/fileio"
	"example.com/tuskless/storage"
)

const fingerprintName = "fingerprint"

// A Key stands for one piece of work.
type Key string

// KeyOf returns the key for values that print all that they hold with %v.
func KeyOf(values ...any) Key {
	hash := sha256.New()
	for _, value := range values {
		fmt.Fprintf(hash, "%q,", fmt.Sprint(value))
	}
	return Key(fmt.Sprintf("%x", hash.Sum(nil)[:16]))
}

// PlanName returns the name under which [Store.Decide] records.
func (k Key) PlanName() string { return string(k) + planSuffix }

// A Store is a folder of checkpoints, or the folder of one stage in it.
type Store struct {
	Storage storage.FS
	Folder  string
	// Durable makes what is written survive a power cut.
	Durable bool
	// Lasting tells that the store outlives its job, so that files need checksums.
	Lasting bool
}

// Compare records what this run depends on. It returns the digest for its keys,
// and what has changed since the last run, if there was one.
func (s Store) Compare(ctx context.Context, now depends.Snapshot) (digest, change string, err error) {
	path := s.Folder + "/" + fingerprintName
	then, err := s.Fingerprint(ctx)
	switch {
	case err == nil:
		now, change = now.Since(then)
	case !errors.Is(err, fs.ErrNotExist):
		return "", "", err
	}
	if now == then {
		return now.Digest(), change, nil
	}
	// A kill in the midst of this only loses the reason for the next change.
	if err := errors.Join(s.Storage.Remove(ctx, path), s.Storage.Mkdir(ctx, s.Folder, 0o700)); err != nil {
		return "", "", err
	}
	if err := s.write(ctx, path, []byte(now)); !errors.Is(err, fs.ErrExist) { // or another job has just written its own
		return now.Digest(), change, err
	}
	return now.Digest(), change, nil
}

// Fingerprint returns what the last run depended on.
func (s Store) Fingerprint(ctx context.Context) (depends.Snapshot, error) {
	then, err := storage.ReadFile(ctx, s.Storage, s.Folder+"/"+fingerprintName)
	return depends.Snapshot(then), err
}

// In returns a folder of the store.
func (s Store) In(name string) Store {
	s.Folder += "/" + name
	return s
}

// Stage makes and returns the folder for a stage.
func (s Store) Stage(ctx context.Context, id string) (Store, error) {
	stage := s.In(id)
	if err := s.Storage.Mkdir(ctx, stage.Folder, 0o777); err != nil {
		return stage, err
	}
	return stage, s.sync(ctx, s.Folder)
}

// Decide sets *plan as an earlier run did under the same key. Failing that, it
// calls decide to set it, and records the result.
func (s Store) Decide(ctx context.Context, key Key, plan any, decide func() error) error {
	name := key.PlanName()
	if found, err := s.Get(ctx, name, plan); found || err != nil {
		return err
	}
	if err := decide(); err != nil {
		return err
	}
	if err := s.Storage.Remove(ctx, s.Folder+"/"+name); err != nil {
		return err
	}
	return s.Put(ctx, name, plan)
}

// Put writes a checksum and a value to a new file. It makes no folder: if that is gone, so is the job.
func (s Store) Put(ctx context.Context, name string, value any) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		return err
	}
	sum := sha256.Sum256(data.Bytes())
	return s.write(ctx, s.Folder+"/"+name, append(sum[:], data.Bytes()...))
}

// Get reads what Put wrote. It finds nothing in a file that is damaged.
func (s Store) Get(ctx context.Context, name string, into any) (found bool, err error) {
	encoded, err := storage.ReadFile(ctx, s.Storage, s.Folder+"/"+name)
	if err != nil || len(encoded) < sha256.Size {
		return false, fileio.UnlessAbsent(err)
	}
	sum, data := [sha256.Size]byte(encoded), encoded[sha256.Size:]
	return sum == sha256.Sum256(data) && gob.NewDecoder(bytes.NewReader(data)).Decode(into) == nil, nil
}

func (s Store) write(ctx context.Context, path string, data []byte) error {
	if err := fileio.Write(ctx, s.Storage, path, bytes.NewReader(data)); err != nil {
		return err
	}
	return s.sync(ctx, path, s.Folder)
}

func (s Store) sync(ctx context.Context, paths ...string) error {
	for i := 0; s.Durable && i < len(paths); i++ {
		if err := s.Storage.Sync(ctx, paths[i]); err != nil {
			return err
		}
	}
	return nil
}

// Clear removes all but the fingerprint.
func (s Store) Clear(ctx context.Context) error {
	return s.Sweep(ctx, func(name string) bool { return name == fingerprintName })
}

// Sweep removes all that lies in the folder, but the names to keep.
func (s Store) Sweep(ctx context.Context, keep func(name string) bool) error {
	names, err := storage.Names(ctx, s.Storage, s.Folder)
	for _, name := range names {
		if err == nil && !keep(name) {
			err = s.Storage.Remove(ctx, s.Folder+"/"+name)
		}
	}
	return fileio.UnlessAbsent(err)
}
