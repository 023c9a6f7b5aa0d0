package s3

import (
	"cmp"
	"crypto/md5"
	"crypto/rand"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/tuskless/storage"
)

func TestMain(m *testing.M) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		_ = os.Setenv(name, value)
	}
	Register()
	os.Exit(m.Run())
}

const testSecret = "not-a-real-secret"

// A fake is a small S3 with one bucket, "b", whose listings have short pages.
type fake struct {
	url     string
	mu      sync.Mutex
	objects map[string]fakeObject
	uploads map[string]*fakeUpload
	// around, if set, takes each request, and may pass it to serve.
	around func(w http.ResponseWriter, r *http.Request)
}

type fakeObject struct{ data, etag, stamp string }

type fakeUpload struct {
	key, stamp string
	parts      map[int]string
	// What has happened to its key since it began.
	deleted, written bool
}

func newFake(t *testing.T) *fake {
	f := &fake{objects: map[string]fakeObject{}, uploads: map[string]*fakeUpload{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		around := f.around
		f.mu.Unlock()
		if around == nil {
			around = f.serve
		}
		around(w, r)
	}))
	t.Cleanup(server.Close)
	f.url = server.URL
	return f
}

func (f *fake) intercept(around http.HandlerFunc) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.around = around
}

// mux takes more settings as names and values.
func (f *fake) mux(more ...string) *storage.Mux {
	settings := map[string]string{
		"fs.s3a.endpoint": f.url, "fs.s3a.path.style.access": "true",
		"fs.s3a.access.key": "key", "fs.s3a.secret.key": testSecret,
	}
	for pair := range slices.Chunk(more, 2) {
		settings[pair[0]] = pair[1]
	}
	return storage.NewMux(settings)
}

// reset replaces all that the bucket holds.
func (f *fake) reset(files map[string]string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	clear(f.objects)
	clear(f.uploads)
	for key, data := range files {
		f.store(key, data, "")
	}
}

func (f *fake) contents(prefix string) (files map[string]string, uploads int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	files = map[string]string{}
	for key, o := range f.objects {
		if strings.HasPrefix(key, prefix) {
			files[key] = o.data
		}
	}
	return files, len(f.uploads)
}

func (f *fake) store(key, data, stamp string) {
	f.objects[key] = fakeObject{data, fmt.Sprintf(`"%x"`, md5.Sum([]byte(data))), stamp}
	for _, u := range f.uploads {
		u.written = u.written || u.key == key
	}
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>refused</Message></Error>", code)
}

func (f *fake) serve(w http.ResponseWriter, r *http.Request) {
	const stampHeader = "X-Amz-Meta-" + stampName
	body, _ := io.ReadAll(r.Body)
	key, query := strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/b"), "/"), r.URL.Query()
	f.mu.Lock()
	o, exists := f.objects[key]
	if key != "" && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
		f.mu.Unlock()
		if !exists {
			refuse(w, http.StatusNotFound, "NoSuchKey")
			return
		}
		w.Header().Set("ETag", o.etag)
		w.Header().Set(stampHeader, o.stamp)
		http.ServeContent(w, r, "", time.Unix(1e9, 0), strings.NewReader(o.data))
		return
	}
	defer f.mu.Unlock()
	id, ifMatch, ifAbsent := query.Get("uploadId"), r.Header.Get("If-Match"), r.Header.Get("If-None-Match") == "*"
	switch u := f.uploads[id]; {
	case key == "":
		f.list(w, query)
	case query.Has("uploads"):
		id = rand.Text()
		f.uploads[id] = &fakeUpload{key: key, stamp: r.Header.Get(stampHeader), parts: map[int]string{}}
		fmt.Fprintf(w, "<R><UploadId>%s</UploadId></R>", id)
	case id != "" && u == nil:
		refuse(w, http.StatusNotFound, "NoSuchUpload")
	case id != "" && u.deleted && ifAbsent:
		refuse(w, http.StatusConflict, "ConditionalRequestConflict")
	case ifMatch != "" && (!exists || id != "" && u.deleted):
		refuse(w, http.StatusNotFound, "NoSuchKey")
	case exists && ifAbsent, ifMatch != "" && (ifMatch != o.etag || id != "" && u.written):
		refuse(w, http.StatusPreconditionFailed, "PreconditionFailed")
	case id != "" && r.Method == http.MethodPut:
		number, _ := strconv.Atoi(query.Get("partNumber"))
		u.parts[number] = string(body)
		w.Header().Set("ETag", strconv.Itoa(number))
		if source, _ := url.PathUnescape(r.Header.Get("X-Amz-Copy-Source")); source != "" {
			data := f.objects[strings.TrimPrefix(source, "b/")].data
			first, last := 0, len(data)-1
			_, _ = fmt.Sscanf(r.Header.Get("X-Amz-Copy-Source-Range"), "bytes=%d-%d", &first, &last)
			u.parts[number] = data[first : last+1]
			fmt.Fprintf(w, "<R><ETag>%d</ETag></R>", number)
		}
	case id != "" && r.Method == http.MethodPost:
		var asked struct{ Part []struct{ ETag int } }
		_ = xml.Unmarshal(body, &asked)
		var data strings.Builder
		for _, part := range asked.Part {
			data.WriteString(u.parts[part.ETag])
		}
		f.store(key, data.String(), u.stamp)
		delete(f.uploads, id)
		fmt.Fprint(w, "<R></R>")
	case id != "":
		delete(f.uploads, id)
	case r.Header.Get("X-Amz-Copy-Source") != "":
		name, _ := url.PathUnescape(r.Header.Get("X-Amz-Copy-Source"))
		switch source, found := f.objects[strings.TrimPrefix(name, "b/")]; {
		case !found:
			refuse(w, http.StatusNotFound, "NoSuchKey")
		case source.etag != r.Header.Get("X-Amz-Copy-Source-If-Match"):
			refuse(w, http.StatusPreconditionFailed, "PreconditionFailed")
		default:
			f.store(key, source.data, source.stamp)
			fmt.Fprint(w, "<R></R>")
		}
	case r.Method == http.MethodPut:
		f.store(key, string(body), r.Header.Get(stampHeader))
	default:
		delete(f.objects, key)
		for _, u := range f.uploads {
			u.deleted = u.deleted || u.key == key
		}
	}
}

func (f *fake) list(w io.Writer, query url.Values) {
	prefix, last := query.Get("prefix"), query.Get("continuation-token")
	room, _ := strconv.Atoi(cmp.Or(query.Get("max-keys"), "5"))
	fmt.Fprint(w, "<R><EncodingType>url</EncodingType>")
	defer fmt.Fprint(w, "</R>")
	for _, key := range slices.Sorted(maps.Keys(f.objects)) {
		rest, matches := strings.CutPrefix(key, prefix)
		name, _, isFolder := strings.Cut(rest, "/")
		if isFolder = isFolder && query.Has("delimiter"); isFolder {
			key = prefix + name + "/"
		}
		switch o := f.objects[key]; {
		case !matches || key <= last:
			continue
		case room == 0:
			fmt.Fprintf(w, "<IsTruncated>true</IsTruncated><NextContinuationToken><![CDATA[%s]]></NextContinuationToken>", last)
			return
		case isFolder:
			fmt.Fprintf(w, "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>", url.QueryEscape(key))
		default:
			fmt.Fprintf(w, "<Contents><Key>%s</Key><Size>%d</Size><ETag>%s</ETag><LastModified>2001-09-09T01:46:40.5Z</LastModified></Contents>",
				url.QueryEscape(key), len(o.data), o.etag)
		}
		last, room = key, room-1
	}
}
