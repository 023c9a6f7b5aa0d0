package fsshell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"
)

// appendToFile adds all of its sources to the target, or none.
func (c *call) appendToFile(operands []string) error {
	names, pattern := cutTarget(operands)
	target, err := c.matchOne(pattern)
	if err != nil {
		return err
	}
	fill := func(w io.Writer) error { return c.sendStdin(w, target) }
	if !slices.Equal(names, []string{"-"}) {
		sources := c.localSources(names)
		if c.status != 0 {
			return nil
		}
		if slices.ContainsFunc(sources, func(source item) bool { return c.isSame(source, target) }) {
			return at(pattern, errSameFile)
		}
		fill = func(w io.Writer) error { return c.sendAll(w, target, sources) }
	}
	switch c.delayExit(); {
	case target.isDir():
		return at(pattern, syscall.EISDIR)
	case target.exists && !target.Mode.IsRegular():
		return at(pattern, errNotRegular)
	case isObject(target.Path) && target.exists:
		return at(pattern, errors.New("an object cannot be appended to"))
	case isObject(target.Path):
		return c.write(target, false, nil, fill)
	}
	if err := target.fsys.Mkdir(c.ctx, join(target.Path, ".."), 0o777); err != nil {
		return at(pattern, err)
	}
	if isOnDisk(target.fsys) {
		return at(pattern, c.appendInPlace(target, fill))
	}
	return at(pattern, c.appendByCopy(target, fill))
}

// appendInPlace waits for other appends, so that tasks may share a file.
func (c *call) appendInPlace(target item, fill func(io.Writer) error) error {
	file, err := os.OpenFile(c.resolved(target), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	// A blocking flock would outlast a signal.
	for errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		if time.Sleep(5 * time.Millisecond); c.ctx.Err() != nil {
			return c.ctx.Err()
		}
	}
	before, err := file.Stat()
	if err != nil {
		return err
	}
	if stdin, ok := c.Stdin.(*os.File); ok {
		if info, err := stdin.Stat(); err == nil && os.SameFile(info, before) {
			return errSameFile
		}
	}
	if err := cmp.Or(fill(file), file.Sync()); err != nil {
		return cmp.Or(file.Truncate(before.Size()), err)
	}
	return c.dropChecksum(target)
}

// appendByCopy replaces the target with a longer copy. Like HDFS's lease, a lock
// file makes a second append fail, where it would lose the first one's bytes.
func (c *call) appendByCopy(target item, fill func(io.Writer) error) error {
	lock := join(target.Path, "../."+target.base()+"._APPENDING_")
	held, err := target.fsys.Create(c.ctx, lock)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("another append is under way; if it was killed, remove %s", lock)
	} else if err != nil {
		return err
	}
	defer func() { _ = target.fsys.Remove(context.WithoutCancel(c.ctx), lock) }()
	if err := held.Close(); err != nil {
		return err
	}
	if target, err = c.lookAt(target.fsys, target.Path, target.shown); err != nil {
		return err
	}
	return c.write(target, true, nil, func(w io.Writer) error {
		if target.exists {
			if err := c.send(w, target, target); err != nil {
				return err
			}
		}
		return fill(w)
	})
}
