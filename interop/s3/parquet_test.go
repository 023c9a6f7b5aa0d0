package s3

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

func TestParquetFetchesOnlyItsColumns(t *testing.T) {
	t.Parallel()
	// Nearly all of the file is the column between the two that the job wants.
	const rows, noiseSize = 2000, 8000
	var text, want []byte
	random, noise := rand.NewChaCha8([32]byte{}), make([]byte, noiseSize)
	for id := range rows {
		_, _ = random.Read(noise)
		text = fmt.Appendf(text, "%d,%s,name %d\n", id, base64.StdEncoding.EncodeToString(noise), id)
		want = fmt.Appendf(want, "%d,name %d\n", id, id)
	}
	in := filepath.Join(t.TempDir(), "in.csv")
	must(t, os.WriteFile(in, text, 0o666))
	s := newSite(t)
	s.run("convert", "--threads", "1", "--header", "id,noise,name", "--schema", "id:int64,noise:bytes,name:string", "--to", "parquet", in, "@/in")

	var reads, fetched atomic.Int64
	s.through(proxy(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		server.ServeHTTP(w, r)
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, ".parquet") {
			size, _ := strconv.ParseInt(w.Header().Get("Content-Length"), 10, 64)
			reads.Add(1)
			fetched.Add(size)
		}
	})).run("convert", "--fields", "id,name", "--to", "csv", "@/in", "@/out")

	if got := s.read("out")["part-00000.csv"]; got != "id,name\n"+string(want) {
		t.Errorf("the output is wrong: %.100q", got)
	}
	t.Logf("%d reads fetched %d bytes", reads.Load(), fetched.Load())
	if reads.Load() > 20 || fetched.Load() == 0 || fetched.Load() > rows*noiseSize/20 {
		t.Error("want at most 20 reads, and a twentieth of the file")
	}
}
