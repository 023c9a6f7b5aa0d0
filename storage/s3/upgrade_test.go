package s3

import (
	"errors"
	"io/fs"
	"maps"
	"testing"

	"example.com/tuskless/output"
)

// The release that deleted the whole earlier output, and named the seal's upload
// in the manifest, is killed at each step of its commit.
func TestLeftoversWithSealInManifest(t *testing.T) {
	const manifest = `{"Work":"DEAD","Files":[{"Key":"out/part-00000","ID":"1","Stamp":"A","Parts":["1"],"Size":3}],` +
		`"Seal":{"Key":"out/_SUCCESS","ID":"2","Stamp":"B","Parts":["1"]},"Records":["/attempt_1/part-00000.tuskless-pending"],` +
		`"Backup":{"Folder":"replaced-X","Names":["_SUCCESS","part-00000","part-00001"]}}`
	earlier := files{"out/_SUCCESS": "", "out/part-00000": "old 0", "out/part-00001": "old 1"}
	remove := func(key string) func(*fake) { return func(f *fake) { delete(f.objects, key) } }
	complete := func(id, data string) func(*fake) {
		return func(f *fake) {
			f.store(f.uploads[id].key, data, f.uploads[id].stamp)
			delete(f.uploads, id)
		}
	}
	steps := []func(*fake){
		remove("out/_SUCCESS"), remove("out/part-00000"), remove("out/part-00001"), complete("1", "new"), complete("2", ""),
	}
	for done := range len(steps) + 1 {
		f, left := newFake(t), files{
			".tuskless/out/manifest": manifest, ".tuskless/out/DEAD/": "",
			".tuskless/out/DEAD/attempt_1/part-00000.tuskless-pending":    `{"ID":"1","Stamp":"A","Parts":["1"],"Size":3}`,
			".tuskless/out/DEAD/attempt_commit/_SUCCESS.tuskless-pending": `{"ID":"2","Stamp":"B"}`,

			".tuskless/out/replaced-X/": "", ".tuskless/out/replaced-X/_SUCCESS": "",
			".tuskless/out/replaced-X/part-00000": "old 0", ".tuskless/out/replaced-X/part-00001": "old 1",
		}
		maps.Copy(left, earlier)
		f.reset(left)
		f.uploads["1"], f.uploads["2"] = &fakeUpload{key: "out/part-00000", stamp: "A"}, &fakeUpload{key: "out/_SUCCESS", stamp: "B"}
		for _, step := range steps[:done] {
			step(f)
		}
		want := earlier
		if done == len(steps) {
			want = files{"out/_SUCCESS": "", "out/part-00000": "new"}
		}
		_, _, err := prepare(t, output.Destination{Storage: f.mux()}, "refused")
		if got, uploads := f.contents("out/"); !errors.Is(err, fs.ErrExist) || !maps.Equal(got, want) || uploads > 0 {
			t.Fatalf("after %d steps: %v, with the output %q and %d open uploads", done, err, got, uploads)
		}
		draft, winners, err := prepare(t, output.Destination{Storage: f.mux(), Overwrite: true}, "next")
		must(t, err)
		must(t, draft.Commit(t.Context(), winners))
		f.wantOnly(t, outputOf("next"), 0)
	}
}

// An earlier version made no backup, and its jobs had no heartbeat.
func TestLeftoversWithoutBackupOrHeartbeat(t *testing.T) {
	f := newFake(t)
	f.reset(files{
		"out/part-00001": "old", ".tuskless/out/DEAD/": "",
		".tuskless/out/manifest": `{"Work":"DEAD","Files":[{"Key":"out/part-00000","ID":"1","Stamp":"A"}],` +
			`"Seal":{"Key":"out/_SUCCESS","ID":"2","Stamp":"B"},"Replaced":["_SUCCESS","part-00001"]}`,
	})
	draft, winners, err := prepare(t, output.Destination{Storage: f.mux(), Overwrite: true}, "new")
	must(t, err)
	must(t, draft.Commit(t.Context(), winners))
	f.wantOnly(t, outputOf("new"), 0)
}
