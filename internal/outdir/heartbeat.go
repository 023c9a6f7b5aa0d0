package outdir

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
	"syscall"
	"time"

	"example.com/tuskless/internal/fileio"
	"example.com/tuskless/storage"
)

// Where a store has no locks, a job shows that it lives by an empty file in its
// work folder, which it replaces at intervals. The name tells the machine, the
// process and the number of the beat.
const (
	beatFormat   = ".alive-%x-%d-%d"
	beatInterval = time.Minute
	// longestSilence outlasts any outage that a job survives.
	longestSilence = 15 * time.Minute
)

// Beat keeps the work folder from being [Abandoned], until stop is called.
func Beat(ctx context.Context, fsys storage.FS, work string) (stop func(), err error) {
	ctx, here := context.WithoutCancel(ctx), thisMachine()
	beat := func(n int) string { return work + "/" + fmt.Sprintf(beatFormat, here, os.Getpid(), n) }
	if err := touch(ctx, fsys, beat(0)); err != nil {
		return nil, err
	}
	stopped := make(chan struct{})
	var heart sync.WaitGroup
	heart.Go(func() {
		for last, next := 0, 1; ; next++ {
			select {
			case <-stopped:
				return
			case <-time.After(beatInterval):
			}
			if touch(ctx, fsys, beat(next)) == nil {
				_ = fsys.Remove(ctx, beat(last))
				last = next
			}
		}
	})
	return sync.OnceFunc(func() { close(stopped); heart.Wait() }), nil
}

func touch(ctx context.Context, fsys storage.FS, file string) error {
	return fileio.Write(ctx, fsys, file, strings.NewReader(""))
}

// Abandoned reports whether the job that made the work folder [Beat] is dead: its
// process on this machine has ended, or it has long been silent. In doubt it is not.
func Abandoned(ctx context.Context, fsys storage.FS, work string) bool {
	entries, err := fsys.List(ctx, work)
	if err != nil {
		return false
	}
	var latest time.Time
	here := thisMachine()
	for _, entry := range entries {
		var (
			on     machine
			pid, n int
		)
		if _, err := fmt.Sscanf(path.Base(entry.Path), beatFormat, &on, &pid, &n); err != nil {
			continue
		}
		if on != unknownMachine && on == here && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			return true
		}
		if entry.ModTime.After(latest) {
			latest = entry.ModTime
		}
	}
	// This machine's clock may be wrong, so the store's has the last word.
	return !latest.IsZero() && time.Since(latest) > longestSilence && storeTime(ctx, fsys, work).Sub(latest) > longestSilence
}

// storeTime returns the zero time if it fails.
func storeTime(ctx context.Context, fsys storage.FS, folder string) time.Time {
	probe := folder + "/.now-" + rand.Text()
	if touch(ctx, fsys, probe) != nil {
		return time.Time{}
	}
	info, _ := fsys.Stat(ctx, probe)
	_ = fsys.Remove(ctx, probe)
	return info.ModTime
}

// A machine is where a process ID has one meaning: one container, in one boot of one host.
type machine uint64

const unknownMachine machine = 0

func thisMachine() machine {
	host, hostErr := os.Hostname()
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	container, containerErr := os.Readlink("/proc/self/ns/pid")
	if errors.Join(hostErr, bootErr, containerErr) != nil {
		return unknownMachine
	}
	sum := sha256.Sum256(fmt.Append(nil, host, boot, container))
	return machine(binary.BigEndian.Uint64(sum[:]))
}
