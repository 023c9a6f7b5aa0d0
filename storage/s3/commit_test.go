package s3

import (
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/tuskless/internal/testkit/committertest"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

type files = map[string]string

// prepare begins a job, and writes two pending files for it.
func prepare(t *testing.T, to output.Destination, text string) (output.Draft, []string, error) {
	t.Helper()
	to.Folder = "s3://b/out"
	draft, err := output.CommitterFor(to.Storage, to.Folder).Begin(t.Context(), to)
	if err != nil {
		return nil, nil, err
	}
	winners := []string{draft.WorkFolder() + "/attempt_1", draft.WorkFolder() + "/attempt_2"}
	for _, path := range []string{winners[0] + "/part-00000", winners[1] + "/side/file"} {
		// With Resume, a file that is there is trusted.
		if _, err := to.Storage.Stat(t.Context(), path); err != nil {
			file, err := to.Storage.Create(t.Context(), path)
			must(t, err)
			_, err = file.Write([]byte(text))
			must(t, errors.Join(err, file.Close()))
		}
	}
	return draft, winners, nil
}

func outputOf(text string) files {
	return files{"out/part-00000": text, "out/side/file": text, "out/_SUCCESS": "", "out/.tuskless-manifest": "tuskless manifest 1\x00side/file\x00"}
}

func (f *fake) wantOnly(t *testing.T, want files, strayUploads int) {
	t.Helper()
	if got, uploads := f.contents(""); !maps.Equal(got, want) || uploads > strayUploads {
		t.Fatalf("the bucket has %q and %d open uploads, want %q", got, uploads, want)
	}
}

// TestCommitFaults breaks the nth write of a commit, for every n.
func TestCommitFaults(t *testing.T) {
	marked := files{"out/_SUCCESS": "", "out/part-00000": "old", "out/part-00001": "old"}
	unmarked := files{"out/part-00000": "old", "out/part-00001": "old"}
	for _, c := range []struct {
		fault  string
		before files
		to     output.Destination
	}{
		{"error", marked, output.Destination{Overwrite: true}},
		{"lost answer", marked, output.Destination{Overwrite: true}},
		{"kill", marked, output.Destination{Overwrite: true}},
		{"kill", unmarked, output.Destination{Overwrite: true}},
		{"kill", nil, output.Destination{Resume: true, Settings: output.Settings{NoSuccessFile: true}}},
	} {
		t.Run(c.fault, func(t *testing.T) {
			t.Parallel()
			f, to, before, want := newFake(t), c.to, c.before, outputOf("new")
			to.Storage = f.mux("fs.s3a.retry.limit", "0")
			if to.NoSuccessFile {
				delete(want, "out/_SUCCESS")
			}
			for n := int64(1); ; n++ {
				f.reset(before)
				draft, winners, err := prepare(t, to, "new")
				must(t, err)
				var writes atomic.Int64
				f.intercept(func(w http.ResponseWriter, r *http.Request) {
					count := writes.Load()
					isWrite := r.Method != http.MethodGet && r.Method != http.MethodHead
					if isWrite {
						count = writes.Add(1)
					}
					if count < n || c.fault != "kill" && (count > n || !isWrite) {
						f.serve(w, r)
						return
					}
					if c.fault == "lost answer" {
						f.serve(httptest.NewRecorder(), r)
					}
					refuse(w, http.StatusInternalServerError, "InternalError")
				})
				if err = draft.Commit(t.Context(), winners); err != nil {
					_ = draft.Abort(t.Context())
				}
				f.intercept(nil)
				if writes.Load() < n {
					if n == 1 {
						t.Error("no write was broken")
					}
					must(t, err)
					f.wantOnly(t, want, 0)
					return
				}

				strays := 1 // an upload whose beginning was never recorded holds no bytes
				if c.fault == "error" {
					strays = 0
				}
				got, _ := f.contents("out/")
				delete(got, "out/"+sealName)
				_, succeeded := got["out/_SUCCESS"]
				switch {
				case err == nil && !maps.Equal(got, want), succeeded && !maps.Equal(got, want) && !maps.Equal(got, before):
					t.Fatalf("write %d: %v, and the output is %q", n, err, got)
				case err != nil && c.fault != "kill":
					f.wantOnly(t, before, strays)
				case err != nil:
					next, _, err := prepare(t, to, "new")
					must(t, err)
					if got, _ = f.contents("out/"); !maps.Equal(got, before) {
						t.Fatalf("write %d: the next job found %q", n, got)
					}
					next.Suspend()
				}
				draft, winners, again := prepare(t, to, "new")
				if again == nil {
					must(t, draft.Commit(t.Context(), winners))
				} else if err != nil || !errors.Is(again, fs.ErrExist) {
					t.Fatalf("write %d: %v, and then %v", n, err, again)
				}
				f.mu.Lock()
				delete(f.objects, "out/"+sealName) // the very last request deletes it
				f.mu.Unlock()
				f.wantOnly(t, want, strays)
			}
		})
	}
}

func TestCommitterConformance(t *testing.T) {
	f := newFake(t)
	committertest.Test(t, f.mux(), "s3://b/root")
	if _, uploads := f.contents(""); uploads > 0 {
		t.Errorf("%d uploads are open", uploads)
	}
}

func TestJobTakenForDeadCannotCommit(t *testing.T) {
	f := newFake(t)
	to := output.Destination{Storage: f.mux()}
	slow, winners, err := prepare(t, to, "slow")
	must(t, err)
	stalled, resume := make(chan bool), make(chan bool)
	f.intercept(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "_SUCCESS") && r.Header.Get("If-None-Match") != "" {
			stalled <- true
			<-resume
		}
		f.serve(w, r)
	})
	ended := commitUntil(t, stalled, slow, winners)
	f.intercept(nil)
	defer func() {
		if close(resume); <-ended == nil {
			t.Error("both jobs won")
		}
		f.wantOnly(t, outputOf("quick"), 0)
	}()
	quick, own, err := prepare(t, to, "quick")
	must(t, err)
	must(t, quick.Commit(t.Context(), own))
}

// The slow job's deletes land after the other has put the earlier output back.
func TestJobTakenForDeadKeepsTheEarlierOutput(t *testing.T) {
	f := newFake(t)
	earlier := files{"out/_SUCCESS": "", "out/part-00000": "old", "out/part-00001": "old"}
	f.reset(earlier)
	to := output.Destination{Storage: f.mux(), Overwrite: true}
	slow, winners, err := prepare(t, to, "slow")
	must(t, err)
	f.inject(t, func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodDelete || r.URL.Path != "/b/out/part-00001" {
			return false
		}
		f.intercept(nil)
		if other, err := output.CommitterFor(to.Storage, "s3://b").Begin(t.Context(), output.Destination{Folder: "s3://b/out", Overwrite: true}); err == nil {
			_ = other.Abort(t.Context())
		}
		f.serve(w, r)
		return true
	})
	if slow.Commit(t.Context(), winners) == nil {
		t.Error("the commit was not undone")
	}
	must(t, slow.Abort(t.Context()))
	f.wantOnly(t, earlier, 0)
}

// Another job begins before the nth request of a commit, for every n. With no
// files to abort and no _SUCCESS to put back, only the seal's record can stop the commit.
func TestCommitMeetsAnotherJob(t *testing.T) {
	t.Parallel()
	f, earlier := newFake(t), files{"out/part-00000": "old"}
	to := output.Destination{Storage: f.mux(), Folder: "s3://b/out", Overwrite: true}
	committer, outcomes := output.CommitterFor(to.Storage, to.Folder), map[bool]int{}
	for n := int64(1); ; n++ {
		f.reset(earlier)
		slow, err := committer.Begin(t.Context(), to)
		must(t, err)
		var requests atomic.Int64
		f.intercept(func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1) == n {
				f.intercept(nil)
				if other, err := committer.Begin(t.Context(), to); err != nil || other.Abort(t.Context()) != nil {
					t.Errorf("request %d: the other job failed: %v", n, err)
				}
			}
			f.serve(w, r)
		})
		err = slow.Commit(t.Context(), nil)
		if f.intercept(nil); requests.Load() < n {
			break
		}
		if outcomes[err == nil]++; err == nil {
			f.wantOnly(t, files{"out/_SUCCESS": ""}, 0)
		} else {
			must(t, slow.Abort(t.Context()))
			f.wantOnly(t, earlier, 0)
		}
	}
	if len(outcomes) != 2 {
		t.Errorf("commits by whether they succeeded: %v", outcomes)
	}
}

// Something that is no job of ours acts just before a new file replaces an earlier one.
func TestCommitMeetsAnotherWriter(t *testing.T) {
	for method, want := range map[string]struct {
		err  error
		text string
	}{http.MethodPut: {fs.ErrExist, "a user's"}, http.MethodDelete: {errConflict, "old"}} {
		f := newFake(t)
		f.reset(files{"out/_SUCCESS": "", "out/part-00000": "old"})
		draft, winners, err := prepare(t, output.Destination{Storage: f.mux("fs.s3a.retry.limit", "0"), Overwrite: true}, "new")
		must(t, err)
		f.intercept(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost && r.URL.Path == "/b/out/part-00000" {
				f.serve(httptest.NewRecorder(), httptest.NewRequest(method, r.URL.Path, strings.NewReader("a user's")))
			}
			f.serve(w, r)
		})
		if err := draft.Commit(t.Context(), winners); !errors.Is(err, want.err) {
			t.Errorf("after a %s: %v", method, err)
		}
		must(t, draft.Abort(t.Context()))
		f.wantOnly(t, files{"out/_SUCCESS": "", "out/part-00000": want.text}, 0)
	}
}

// The slow job wakes when the other has sealed its commit, and not yet tidied up.
func TestJobTakenForDeadSparesTheWinner(t *testing.T) {
	f := newFake(t)
	f.reset(outputOf("old"))
	to := output.Destination{Storage: f.mux("fs.s3a.retry.limit", "0"), Overwrite: true}
	slow, winners, err := prepare(t, to, "slow")
	must(t, err)
	stalled, resume := make(chan bool), make(chan bool)
	f.intercept(func(w http.ResponseWriter, r *http.Request) {
		if f.serve(w, r); r.Method == http.MethodDelete && r.URL.Path == "/b/out/_SUCCESS" {
			stalled <- true
			<-resume
		}
	})
	ended := commitUntil(t, stalled, slow, winners)
	defer func() {
		f.intercept(nil)
		close(resume)
		if err := <-ended; err == nil || !strings.Contains(err.Error(), "a copy of the earlier output stays") {
			t.Errorf("the slow job gave %v", err)
		}
		if got, _ := f.contents("out/"); !maps.Equal(got, outputOf("quick")) {
			t.Errorf("the output is %q", got)
		}
		slow.Suspend()
	}()
	f.dieAfter(t, http.MethodPost, "/b/out/_SUCCESS?uploadId")
	quick, own, err := prepare(t, to, "quick")
	must(t, err)
	must(t, quick.Commit(t.Context(), own))
}

// dieAfter refuses all requests that follow one for a path, with a query that holds what follows any "?".
func (f *fake) dieAfter(t *testing.T, method, target string) {
	t.Helper()
	path, query, _ := strings.Cut(target, "?")
	var dead atomic.Bool
	f.inject(t, func(w http.ResponseWriter, r *http.Request) bool {
		if dead.Load() {
			refuse(w, http.StatusInternalServerError, "InternalError")
			return true
		}
		if r.Method == method && r.URL.Path == path && strings.Contains(r.URL.RawQuery, query) {
			dead.Store(true)
		}
		return false
	})
}

// commitUntil starts a commit, and returns once it has sent on stalled. The channel gives its outcome.
func commitUntil(t *testing.T, stalled <-chan bool, draft output.Draft, winners []string) <-chan error {
	t.Helper()
	ended := make(chan error)
	go func() { ended <- draft.Commit(t.Context(), winners) }()
	select {
	case <-stalled:
	case err := <-ended:
		t.Fatalf("the commit never stalled, and gave %v", err)
	}
	return ended
}

func TestBackupIsNotMixedIntoAReusedFolder(t *testing.T) {
	for _, name := range []string{"notes", "part-00000"} {
		f := newFake(t)
		f.reset(outputOf("old"))
		to := output.Destination{Storage: f.mux("fs.s3a.retry.limit", "0"), Overwrite: true}
		killed, winners, err := prepare(t, to, "new")
		must(t, err)
		f.dieAfter(t, http.MethodDelete, "/b/out/_SUCCESS")
		if killed.Commit(t.Context(), winners) == nil {
			t.Fatal("the commit succeeded")
		}
		killed.Suspend()
		f.intercept(nil)
		must(t, to.Storage.Remove(t.Context(), "s3://b/out"))
		must(t, storage.WriteFile(t.Context(), to.Storage, "s3://b/out/"+name, []byte("a user's")))
		to.Overwrite = false
		_, _, err = prepare(t, to, "next")
		if got, _ := f.contents("out/"); !errors.Is(err, fs.ErrExist) || !maps.Equal(got, files{"out/": "", "out/" + name: "a user's"}) {
			t.Errorf("got %v, and the folder holds %q", err, got)
		}
	}
}

func TestBothSchemesAreOnePlace(t *testing.T) {
	f := newFake(t)
	f.reset(files{"out/_SUCCESS": "", "out/in": ""})
	_, _, err := prepare(t, output.Destination{Storage: f.mux(), Overwrite: true, Inputs: []string{"s3a://b/out/in"}}, "")
	if err == nil || !strings.Contains(err.Error(), "holds the input") {
		t.Errorf("got %v", err)
	}
}

func TestPendingFiles(t *testing.T) {
	f := newFake(t)
	fsys := f.mux()
	draft, winners, err := prepare(t, output.Destination{Storage: fsys}, "text")
	must(t, err)
	entries, err := fsys.List(t.Context(), winners[0])
	if err != nil || len(entries) != 1 || entries[0].Path != winners[0]+"/part-00000" || entries[0].Size != 4 {
		t.Fatalf("List gives %v, %v", entries, err)
	}
	second := draft.WorkFolder() + "/attempt_2"
	must(t, storage.WriteFile(t.Context(), fsys, second+"/part-00000", nil))
	must(t, fsys.Remove(t.Context(), second+"/part-00000"))
	if _, uploads := f.contents(""); uploads != 2 {
		t.Errorf("%d uploads are open, want the two that prepare began", uploads)
	}
	must(t, draft.Abort(t.Context()))
	f.wantOnly(t, files{}, 0)
}
