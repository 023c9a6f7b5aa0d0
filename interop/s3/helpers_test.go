package s3

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/config"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"example.com/tuskless/storage"
	"example.com/tuskless/storage/s3"
)

var (
	binary = flag.String("tuskless", "", "the `program` to test, beside the server that with-server starts")
	rclone = flag.String("rclone", "", "the `program` to compare reading with")
	venv   = flag.String("venv", "", "a Python `environment` with mrjob")
	stores = storage.NewMux(nil)
)

func TestMain(m *testing.M) {
	if flag.Parse(); *binary == "" {
		fmt.Println("these tests need a server: use interop/run s3")
		return
	}
	s3.Register()
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A site is a test's folder on the server, and the endpoint that its commands use.
type site struct {
	*testing.T
	root, endpoint string
}

// newSite also checks that the test leaves no work folder and no open upload.
func newSite(t *testing.T) site {
	s := site{t, "s3://test/" + t.Name(), os.Getenv("AWS_ENDPOINT_URL")}
	t.Cleanup(func() {
		if open := s.openUploads(); len(open) > 0 {
			t.Errorf("uploads are left open: %q", open)
		}
		entries, err := stores.List(context.Background(), s.root)
		must(t, err)
		for _, entry := range entries {
			if strings.Contains(entry.Path, "/.") {
				t.Errorf("%s is left", entry.Path)
			}
		}
	})
	return s
}

func (s site) through(endpoint string) site { return site{s.T, s.root, endpoint} }

func (s site) openUploads() (keys []string) {
	loaded, err := config.LoadDefaultConfig(context.Background())
	must(s.T, err)
	// MinIO takes no prefix but a whole key.
	out, err := sdk.NewFromConfig(loaded).ListMultipartUploads(context.Background(), &sdk.ListMultipartUploadsInput{Bucket: new("test")})
	must(s.T, err)
	for _, upload := range out.Uploads {
		if strings.HasPrefix(*upload.Key, s.Name()+"/") {
			keys = append(keys, *upload.Key)
		}
	}
	return keys
}

// command puts the site's folder in place of "@" in its arguments.
func (s site) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(s.Context(), *binary)
	for _, arg := range args {
		command.Args = append(command.Args, strings.ReplaceAll(arg, "@", s.root))
	}
	command.Env = append(os.Environ(), "AWS_ENDPOINT_URL="+s.endpoint)
	return command
}

func (s site) run(args ...string) string {
	s.Helper()
	said, err := s.command(args...).CombinedOutput()
	if err != nil {
		s.Fatalf("%q: %v\n%s", args, err, said)
	}
	return string(said)
}

// local returns a site on the local disk, whose folder "in" has the same files as this one's.
func (s site) local(files map[string][]byte) site {
	here := site{s.T, s.TempDir(), s.endpoint}
	var writes errgroup.Group
	writes.SetLimit(8)
	for _, root := range []string{s.root, here.root} {
		must(s.T, stores.Mkdir(s.Context(), root+"/in", 0o777))
		for name, data := range files {
			writes.Go(func() error {
				file, err := stores.Create(s.Context(), root+"/in/"+name)
				if err != nil {
					return err
				}
				_, err = file.Write(data)
				return errors.Join(err, file.Close())
			})
		}
	}
	must(s.T, writes.Wait())
	return here
}

func (s site) read(folder string) map[string]string {
	s.Helper()
	files := map[string]string{}
	for entry, err := range storage.Walk(s.Context(), stores, s.root+"/"+folder) {
		must(s.T, err)
		if !entry.Mode.IsDir() {
			data, err := storage.ReadFile(s.Context(), stores, entry.Path)
			must(s.T, err)
			files[filepath.Base(entry.Path)] = string(data)
		}
	}
	return files
}

func (s site) wantSame(other site, folder string) {
	s.Helper()
	if got, want := s.read(folder), other.read(folder); !maps.Equal(got, want) || len(want) < 2 {
		s.Errorf("%s: the files %q differ from the local %q", folder, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
}

func words(size int) []byte {
	var text bytes.Buffer
	for random := rand.New(rand.NewPCG(1, 2)); text.Len() < size; {
		fmt.Fprintf(&text, "w%d\tthe quick brown fox jumps over %d lazy dogs\n", random.IntN(5000), random.IntN(1000))
	}
	return text.Bytes()
}
