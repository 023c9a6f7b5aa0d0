package input

import (
	"fmt"
	"strings"
	"testing"

	"example.com/tuskless/storage"
)

func TestAListOfInputs(t *testing.T) {
	fsys := storage.NewMemory()
	for name, text := range map[string]string{
		"/a,*": "", "/b": "", "/d/x": "", "/@own": "", "/own": "/b",
		"/list": "\xef\xbb\xbf/b\r\n\r\n/a,*\r\nd", "/bad": "/b\n/c\n", "/blank": "\n",
	} {
		if err := storage.WriteFile(t.Context(), fsys, name, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string]string{
		"@/list": "/b /a,* /d/x <nil>", "@own": "/@own <nil>", "@o*": "/@own <nil>",
		"@/bad": "input 2 of @/bad: stat /c", "@/blank": "@/blank: it is empty", "@/none": "@/none: stat /none",
	} {
		files, err := List(t.Context(), Env{Storage: fsys}, []string{path})
		var words []string
		for _, file := range files {
			words = append(words, file.Path)
		}
		if got := strings.Join(append(words, fmt.Sprint(err)), " "); !strings.Contains(got, want) {
			t.Errorf("%s gave %q, want %q", path, got, want)
		}
	}
}

func TestLinesOfARemoteList(t *testing.T) {
	for line, want := range map[string]string{
		"crawl/2026/a.gz": "https://h/crawl/2026/a.gz", "a.gz": "https://h/crawl/2026/a.gz",
		"/other/a": "https://h/other/a", "https://i/a": "https://i/a",
	} {
		if got := locateListed("https://h/crawl/2026/paths.gz?v=1/2", line); got != want {
			t.Errorf("%s is %s, want %s", line, got, want)
		}
	}
}
