package faultyfs_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/bits"
	"syscall"
	"testing"

	"example.com/tuskless/internal/testkit/faultyfs"
	"example.com/tuskless/storage"
	"example.com/tuskless/storage/storagetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestConforms(t *testing.T) {
	storagetest.TestFS(t, faultyfs.New(storage.NewMemory(), faultyfs.Crash, 0), "/root")
}

func TestFaultsHitTheNthOperation(t *testing.T) {
	for _, test := range []struct {
		fault      faultyfs.Fault
		n          int
		err, later error
		left       string
	}{
		{faultyfs.IOError, 2, syscall.EIO, nil, ""},
		{faultyfs.DiskFull, 3, syscall.ENOSPC, nil, "data"},
		{faultyfs.ShortWrite, 1, io.ErrShortWrite, nil, "da"},
		{faultyfs.Kill, 3, faultyfs.ErrCrashed, faultyfs.ErrCrashed, "data"},
		{faultyfs.FlippedBit, 1, nil, nil, "data"},
		{faultyfs.IOError, 5, nil, nil, "data"},
	} {
		faulty := faultyfs.New(storage.NewMemory(), test.fault, test.n)
		err := storage.WriteFile(t.Context(), faulty, "a", []byte("data")) // create, write, close
		_, later := faulty.Stat(t.Context(), "a")
		left, _ := storage.ReadFile(t.Context(), faulty.Recover(), "a")
		if !errors.Is(err, test.err) || !errors.Is(later, test.later) || string(left) != test.left ||
			faulty.Fired() != (test.err != nil) || faulty.Operations() != 4 {
			t.Errorf("%+v: got %v, then %v, %q left, fired %t, %d operations",
				test, err, later, left, faulty.Fired(), faulty.Operations())
		}
	}
}

func TestCrashDropsWhatIsNotSynced(t *testing.T) {
	ctx, memory := t.Context(), storage.NewMemory()
	must(t, storage.WriteFile(ctx, memory, "/d/earlier", []byte("kept")))
	faulty := faultyfs.New(memory, faultyfs.Crash, 0)
	file, err := faulty.Create(ctx, "/d/half")
	must(t, err)
	fmt.Fprint(file, "synced")
	must(t, faulty.Sync(ctx, "/d/half"))
	fmt.Fprint(file, " and not")
	must(t, faulty.Sync(ctx, "/d"))
	must(t, storage.WriteFile(ctx, faulty, "/d/unlisted", []byte("lost")))
	must(t, faulty.Sync(ctx, "/d/unlisted"))
	must(t, faulty.Remove(ctx, "/d/earlier"))

	after := faulty.Recover()
	for name, want := range map[string]string{"/d/earlier": "kept", "/d/half": "synced"} {
		if got, err := storage.ReadFile(ctx, after, name); string(got) != want {
			t.Errorf("%s holds %q, %v; want %q", name, got, err, want)
		}
	}
	if _, err := after.Stat(ctx, "/d/unlisted"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a file whose folder was not synced: %v", err)
	}
}

func TestRecoverReleasesLocks(t *testing.T) {
	for _, fault := range faultyfs.Faults() {
		faulty := faultyfs.New(storage.NewMemory(), fault, 0)
		_, err := faulty.TryLock(t.Context(), "/")
		must(t, err)
		_, err = faulty.Recover().TryLock(t.Context(), "/")
		must(t, err)
	}
}

func TestFlippedBit(t *testing.T) {
	scratch, err := faultyfs.New(storage.NewMemory(), faultyfs.FlippedBit, 2).NewScratch("/")
	must(t, err)
	zeros := make([]byte, 10)
	for range 3 {
		_, err := scratch.Write(zeros)
		must(t, err)
	}
	got := make([]byte, 30)
	_, err = scratch.ReadAt(got, 0)
	must(t, err)
	var flipped [3]int
	for i, b := range got {
		flipped[i/10] += bits.OnesCount8(b)
	}
	if flipped != [3]int{0, 1, 0} {
		t.Errorf("bits flipped in each write: %v", flipped)
	}
}

func Example() {
	for n := 1; ; n++ {
		faulty := faultyfs.New(storage.NewMemory(), faultyfs.DiskFull, n)
		err := storage.WriteFile(context.Background(), faulty, "/logs/a", []byte("data"))
		if !faulty.Fired() {
			break
		}
		fmt.Println(err)
	}
	// Output:
	// mkdir /logs/: no space left on device
	// create /logs/a: no space left on device
	// write /logs/a: no space left on device
	// close /logs/a: no space left on device
}
