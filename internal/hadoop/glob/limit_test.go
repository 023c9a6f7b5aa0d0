package glob

import (
	"strings"
	"testing"

	"example.com/tuskless/storage"
)

func TestTheLimitOnFolders(t *testing.T) {
	fsys := storage.NewMemory()
	if err := storage.WriteFile(t.Context(), fsys, "/a/b", nil); err != nil {
		t.Fatal(err)
	}
	steps, err := parse("*/b")
	if err != nil {
		t.Fatal(err)
	}
	s := search{fsys: fsys, folders: maxFolders - 1}
	if err := s.follow(t.Context(), "/", steps); err != nil || len(s.found) != 1 {
		t.Errorf("at the limit: got %v, %v", s.found, err)
	}
	if err := s.follow(t.Context(), "/", steps); err == nil || !strings.Contains(err.Error(), "limit of 1000000 folders") {
		t.Errorf("past the limit: got %v", err)
	}
}
