//go:build interop

package hdfs

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/tuskless/interop/storetest"
	"example.com/tuskless/storage"
)

func (c *cluster) rangedReads(t *testing.T) {
	store, data := c.open(t, nil), storetest.Text()
	check(t, storage.WriteFile(t.Context(), store, c.path("ranged"), data))
	file, err := store.Open(t.Context(), c.path("ranged"))
	check(t, err)
	defer file.Close()
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		offset, got := random.IntN(len(data)), make([]byte, 1+random.IntN(1<<random.IntN(19)))
		n, err := file.ReadAt(got, int64(offset))
		if want := data[offset:min(offset+len(got), len(data))]; !bytes.Equal(got[:n], want) || err != nil && err != io.EOF {
			t.Fatalf("%d bytes at %d are wrong: %d, %v", len(got), offset, n, err)
		}
	}
}

// interruptFiles gives the cluster a command while one file is half read and another half written.
func (c *cluster) interruptFiles(t *testing.T, command string) {
	store, data := c.open(t, nil), storetest.Text()
	check(t, storage.WriteFile(t.Context(), store, c.path("source"), data))
	source, err := store.Open(t.Context(), c.path("source"))
	check(t, err)
	defer source.Close()
	copied, err := store.Create(t.Context(), c.path("copies"))
	check(t, err)
	reader := io.NewSectionReader(source, 0, int64(len(data)))
	_, err = io.CopyN(copied, reader, 450_000)
	check(t, err)
	c.Do(t, command)
	_, err = io.Copy(copied, reader)
	check(t, err)
	check(t, copied.Close())
	c.wantFile(t, "copies", data)
	if listing := c.Do(t, "fs", "-ls", c.path("")); strings.Contains(listing, ".tuskless") {
		t.Errorf("a draft is left:\n%s", listing)
	}
}

// lostReplies lets the namenode carry out a call, and hangs up before its reply.
func (c *cluster) lostReplies(t *testing.T) {
	for _, method := range []string{"mkdirs", "create", "addBlock", "complete", "rename2", "delete"} {
		root, lost := c.lossyProxy(t, method)
		store, folder := c.open(t, map[string]string{"fs.defaultFS": root}), root+"/user/alice/"+method
		check(t, storage.WriteFile(t.Context(), store, folder+"/a", []byte("a")))
		check(t, storage.WriteFile(t.Context(), store, folder+"/b", []byte("b")))
		check(t, store.Remove(t.Context(), folder+"/b"))
		c.wantFile(t, method+"/*", []byte("a"))
		if names, err := storage.Names(t.Context(), store, folder); len(names) != 1 || !lost.Load() {
			t.Errorf("%s: the folder has %q, %v; reply lost: %t", method, names, err, lost.Load())
		}
	}
}

// lossyProxy stands before the namenode, and loses the reply to the first call of method.
func (c *cluster) lossyProxy(t *testing.T, method string) (root string, lost *atomic.Bool) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	lost = new(atomic.Bool)
	header := fmt.Appendf(nil, "\n%c%s\x12", len(method), method)
	serve := func(client net.Conn) {
		defer client.Close()
		server, err := net.Dial("tcp", strings.TrimPrefix(c.root, "hdfs://"))
		if err != nil {
			return
		}
		var doomed atomic.Bool
		go relay(server, client, func(request []byte) bool {
			doomed.Store(bytes.Contains(request, header) && !lost.Swap(true))
			return true
		})
		relay(client, server, func([]byte) bool { return !doomed.Load() })
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serve(client)
		}
	}()
	return "hdfs://" + listener.Addr().String(), lost
}

func relay(to, from net.Conn, pass func([]byte) bool) {
	defer to.Close()
	for buffer := make([]byte, 1<<16); ; {
		n, err := from.Read(buffer)
		if err != nil || !pass(buffer[:n]) {
			return
		}
		_, _ = to.Write(buffer[:n])
	}
}
