package checkpoint

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/storage"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, s Store, name, text string) {
	t.Helper()
	must(t, s.Storage.Remove(t.Context(), s.In(name).Folder))
	must(t, storage.WriteFile(t.Context(), s.Storage, s.In(name).Folder, []byte(text)))
}

// withEntry returns a store that has one entry, under the key of "work".
func withEntry(t *testing.T) (Store, *task.Success) {
	s := Store{Storage: storage.NewMemory(), Folder: "/store", Lasting: true}
	write(t, s, "full/sub/file", "text")
	must(t, errors.Join(s.Storage.Mkdir(t.Context(), "/store/empty", 0o777), s.Storage.Mkdir(t.Context(), "/store/full/bare", 0o777)))
	done := &task.Success{Outcome: task.Outcome{Folders: []string{"/store/empty", "/store/full"}}}
	must(t, s.Add(t.Context(), KeyOf("work"), done))
	return s, done
}

func find(t *testing.T, s Store, key Key) *Entry {
	t.Helper()
	index, err := s.Index(t.Context())
	must(t, err)
	entry, err := index.Find(t.Context(), key, s.Folder)
	must(t, err)
	return entry
}

func TestKeysKeepValuesApart(t *testing.T) {
	if KeyOf("a", "b") == KeyOf("ab") || KeyOf("a", "b") == KeyOf(`a","b`) || KeyOf("a", "b") == KeyOf("b", "a") {
		t.Error("different values have one key")
	}
}

func TestEntryIsFoundByItsKeyAlone(t *testing.T) {
	s, done := withEntry(t)
	if entry := find(t, s, KeyOf("work")); entry == nil || !slices.Equal(entry.Folders, []string{"/store/full"}) {
		t.Fatalf("the entry is %+v", entry)
	}
	other := strings.Replace(done.Checkpoint, string(KeyOf("work")), string(KeyOf("other")), 1)
	text, err := storage.ReadFile(t.Context(), s.Storage, s.In(done.Checkpoint).Folder)
	must(t, err)
	if write(t, s, other, string(text)); find(t, s, KeyOf("other")) != nil {
		t.Error("a copy of an entry serves for another key")
	}
}

func TestDamagedEntryIsAbsent(t *testing.T) {
	s, done := withEntry(t)
	for _, name := range []string{done.Checkpoint, "full/sub/file"} {
		whole, err := storage.ReadFile(t.Context(), s.Storage, s.In(name).Folder)
		must(t, err)
		for i := range whole {
			flipped := slices.Clone(whole)
			flipped[i] ^= 4
			for _, damaged := range [][]byte{flipped, whole[:i]} {
				if write(t, s, name, string(damaged)); find(t, s, KeyOf("work")) != nil {
					t.Fatalf("%s is accepted with damage at byte %d", name, i)
				}
			}
		}
		write(t, s, name, string(whole))
	}
}

func TestCopyHasJustWhatTheEntryLists(t *testing.T) {
	s, done := withEntry(t)
	write(t, s, "full/stray", "")
	must(t, s.CopyFolders(t.Context(), done.Checkpoint, "/copy", func(file string) string { return file + "2" }))
	var paths []string
	for info, err := range storage.Walk(t.Context(), s.Storage, "/copy/full") {
		must(t, err)
		paths = append(paths, strings.TrimPrefix(info.Path, "/copy/full/"))
	}
	if want := []string{"bare", "sub/file2", "sub"}; !slices.Equal(paths, want) {
		t.Errorf("the copy has %q, want %q", paths, want)
	}
	must(t, s.Storage.Remove(t.Context(), "/store/full/sub"))
	if err := s.CopyFolders(t.Context(), done.Checkpoint, "/again", strings.ToLower); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("with a file gone, the error is %v", err)
	}
}

func TestDecisionHoldsUntilItIsDamaged(t *testing.T) {
	s, _ := withEntry(t)
	decide := func(choice, want int) {
		t.Helper()
		var plan int
		if must(t, s.Decide(t.Context(), "key", &plan, func() error { plan = choice; return nil })); plan != want {
			t.Errorf("the plan is %d, want %d", plan, want)
		}
	}
	decide(1, 1)
	decide(2, 1)
	write(t, s, Key("key").PlanName(), "damaged")
	decide(3, 3)
	decide(4, 3)
}
