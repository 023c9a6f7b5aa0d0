package input_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/testkit/remotetest"
	"example.com/tuskless/storage"
)

// A crowdedStore opens no file until enough are asked for at once.
type crowdedStore struct {
	storage.FS
	arrive, wait func()
}

func (s crowdedStore) Open(ctx context.Context, path string) (storage.File, error) {
	s.arrive()
	s.wait()
	return s.FS.Open(ctx, path)
}

func TestPlanningReadsRemoteHeads(t *testing.T) {
	const files, window = 16, 64 << 20
	store := remotetest.New("mem://host")
	for i := range files { // empty zstd frames with a large window, and no suffix
		if err := storage.WriteFile(t.Context(), store, fmt.Sprint("/in/", i), []byte("\x28\xb5\x2f\xfd\x00\x80\x01\x00\x00")); err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	var crowd sync.WaitGroup
	crowd.Add(files)
	full := make(chan struct{})
	go func() { crowd.Wait(); close(full) }()
	splits, err := input.Text{}.Splits(ctx, input.Env{Storage: crowdedStore{store, crowd.Done, func() {
		select {
		case <-full:
		case <-ctx.Done():
		}
	}}}, []string{"mem://host/in"})
	if ctx.Err() != nil {
		t.Error("the files were not opened at once")
	}
	if err != nil || len(splits) != files || splits[0].Memory < window {
		t.Errorf("got %#v, %v", splits, err)
	}
}
