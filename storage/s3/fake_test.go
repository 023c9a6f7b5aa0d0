package s3

import (
	"cmp"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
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
	url      string
	mu       sync.Mutex
	objects  map[string]fakeObject
	uploads  map[string]*fakeUpload
	listings int
	rules
	// around, if set, takes each request, and may pass it to serve.
	around func(w http.ResponseWriter, r *http.Request)
}

// rules are those that only some buckets have. Set them before the first request.
type rules struct {
	region     string // requests signed for another are redirected
	locked     bool   // Object Lock: bytes need a checksum
	equalParts bool   // R2
	directory  bool
}

type fakeObject struct{ data, etag, stamp, class string }

func (o fakeObject) archived() bool { return o.class == "GLACIER" }

type fakeUpload struct {
	key, stamp, class string
	parts             map[int]string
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

// inject lets fault take requests, which it reports by returning true. The test fails if it takes none.
func (f *fake) inject(t *testing.T, fault func(http.ResponseWriter, *http.Request) bool) {
	t.Helper()
	var fired atomic.Bool
	t.Cleanup(func() {
		if !fired.Load() {
			t.Error("the fault never fired")
		}
	})
	f.intercept(func(w http.ResponseWriter, r *http.Request) {
		if fault(w, r) {
			fired.Store(true)
		} else {
			f.serve(w, r)
		}
	})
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

func (f *fake) store(key, data, stamp string) { f.storeIn("", key, data, stamp) }

func (f *fake) storeIn(class, key, data, stamp string) {
	f.objects[key] = fakeObject{data, fmt.Sprintf(`"%x"`, md5.Sum([]byte(data))), stamp, class}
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
	if f.breaksRule(w, r, key, body) {
		return
	}
	class := r.Header.Get("X-Amz-Storage-Class")
	sourceName, _ := url.PathUnescape(r.Header.Get("X-Amz-Copy-Source"))
	f.mu.Lock()
	o, exists := f.objects[key]
	source, hasSource := f.objects[strings.TrimPrefix(sourceName, "b/")]
	if source.archived() || o.archived() && r.Method == http.MethodGet {
		f.mu.Unlock()
		refuse(w, http.StatusForbidden, "InvalidObjectState")
		return
	}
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
		f.uploads[id] = &fakeUpload{key: key, stamp: r.Header.Get(stampHeader), class: class, parts: map[int]string{}}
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
		if sourceName != "" {
			data := source.data
			first, last := 0, len(data)-1
			_, _ = fmt.Sscanf(r.Header.Get("X-Amz-Copy-Source-Range"), "bytes=%d-%d", &first, &last)
			u.parts[number] = data[first : last+1]
			fmt.Fprintf(w, "<R><ETag>%d</ETag></R>", number)
		}
	case id != "" && r.Method == http.MethodPost:
		var asked struct{ Part []struct{ ETag int } }
		_ = xml.Unmarshal(body, &asked)
		var data strings.Builder
		for i, part := range asked.Part {
			if more := len(u.parts[part.ETag]) - len(u.parts[1]); f.equalParts && (more > 0 || more < 0 && i < len(asked.Part)-1) {
				refuse(w, http.StatusBadRequest, "InvalidPart")
				return
			}
			data.WriteString(u.parts[part.ETag])
		}
		f.storeIn(u.class, key, data.String(), u.stamp)
		delete(f.uploads, id)
		fmt.Fprint(w, "<R></R>")
	case id != "":
		delete(f.uploads, id)
	case sourceName != "":
		switch {
		case !hasSource:
			refuse(w, http.StatusNotFound, "NoSuchKey")
		case source.etag != r.Header.Get("X-Amz-Copy-Source-If-Match"):
			refuse(w, http.StatusPreconditionFailed, "PreconditionFailed")
		default:
			f.storeIn(class, key, source.data, source.stamp)
			fmt.Fprint(w, "<R></R>")
		}
	case r.Method == http.MethodPut:
		f.storeIn(class, key, string(body), r.Header.Get(stampHeader))
	default:
		delete(f.objects, key)
		for _, u := range f.uploads {
			u.deleted = u.deleted || u.key == key
		}
	}
}

// breaksRule refuses a request that the bucket's rules do not allow.
func (f *fake) breaksRule(w http.ResponseWriter, r *http.Request, key string, body []byte) bool {
	sum, given, prefix := md5.Sum(body), r.Header.Get("Content-MD5"), r.URL.Query().Get("prefix")
	switch {
	case f.region != "" && !strings.Contains(r.Header.Get("Authorization"), "/"+f.region+"/"):
		if r.Method != http.MethodHead || key == "" { // the name is certain only when the bucket is asked
			w.Header().Set(regionHeader, f.region)
		}
		refuse(w, http.StatusMovedPermanently, "PermanentRedirect")
	case given != "" && f.directory:
		refuse(w, http.StatusNotImplemented, "NotImplemented")
	case given != "" && given != base64.StdEncoding.EncodeToString(sum[:]):
		refuse(w, http.StatusBadRequest, "BadDigest")
	case given == "" && f.locked && r.Method == http.MethodPut && r.Header.Get("X-Amz-Copy-Source") == "":
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, "<Error><Code>InvalidRequest</Code><Message>Content-MD5 OR x-amz-checksum- HTTP header is required</Message></Error>")
	case f.directory && prefix != "" && !strings.HasSuffix(prefix, "/"):
		refuse(w, http.StatusBadRequest, "InvalidRequest")
	default:
		return false
	}
	return true
}

// listed returns the keys to list, in order. A directory bucket also shows
// the folders of open uploads.
func (f *fake) listed(prefix string, delimited bool) (keys []string) {
	add := func(key string, isObject bool) {
		rest, matches := strings.CutPrefix(key, prefix)
		if name, _, isFolder := strings.Cut(rest, "/"); matches && isFolder && delimited {
			keys = append(keys, prefix+name+"/")
		} else if matches && isObject {
			keys = append(keys, key)
		}
	}
	for key := range f.objects {
		add(key, true)
	}
	for _, u := range f.uploads {
		if f.directory {
			add(u.key, false)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (f *fake) list(w io.Writer, query url.Values) {
	prefix := query.Get("prefix")
	last, _ := url.QueryUnescape(query.Get("continuation-token"))
	room, _ := strconv.Atoi(cmp.Or(query.Get("max-keys"), "5"))
	fmt.Fprint(w, "<R><EncodingType>url</EncodingType>")
	defer fmt.Fprint(w, "</R>")
	keys := slices.DeleteFunc(f.listed(prefix, query.Has("delimiter")), func(key string) bool { return key <= last })
	if len(keys) > room {
		keys = keys[:room]
		fmt.Fprintf(w, "<IsTruncated>true</IsTruncated><NextContinuationToken>%s</NextContinuationToken>", url.QueryEscape(keys[room-1]))
	}
	if f.listings++; f.directory && f.listings%2 == 0 { // it promises no order
		slices.Reverse(keys)
	}
	for _, key := range keys {
		if o := f.objects[key]; query.Has("delimiter") && strings.Contains(key[len(prefix):], "/") {
			fmt.Fprintf(w, "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>", url.QueryEscape(key))
		} else {
			fmt.Fprintf(w, "<Contents><Key>%s</Key><Size>%d</Size><ETag>%s</ETag><StorageClass>%s</StorageClass>"+
				"<LastModified>2001-09-09T01:46:40.5Z</LastModified></Contents>", url.QueryEscape(key), len(o.data), o.etag, o.class)
		}
	}
}
