package output_test

import (
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"example.com/tuskless/internal/testkit/committertest"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

// earlierOnDisk returns the destination that replaces an output in a folder of its own.
func earlierOnDisk(t *testing.T) (to output.Destination, parent string) {
	t.Helper()
	parent = t.TempDir()
	to = output.Destination{Storage: storage.Local{}, Folder: parent + "/out", Overwrite: true}
	must(t, committertest.WriteTree(t.Context(), to.Storage, to.Folder, committertest.OldOutput()))
	return to, parent
}

func wantRefusedAtOnce(t *testing.T, to output.Destination, parent, words string) {
	t.Helper()
	_, err := output.Rename{}.Begin(t.Context(), to)
	wantMessage(t, err, words)
	committertest.WantNames(t, to.Storage, parent, "out")
}

func TestCurrentDirectoryIsNotReplaced(t *testing.T) {
	to, parent := earlierOnDisk(t)
	t.Chdir(to.Folder)
	wantRefusedAtOnce(t, to, parent, "it is the current directory")
}

func TestEmptyFolders(t *testing.T) {
	to, parent := earlierOnDisk(t)
	draft := committertest.Begin(t, to)
	must(t, os.MkdirAll(committertest.Winner(draft, 0)+"/the/jobs", 0o777))
	must(t, committertest.Commit(t.Context(), to.Storage, draft, committertest.Tree{}))
	must(t, committertest.Run(t.Context(), to))
	must(t, os.Mkdir(to.Folder+"/mine", 0o777))
	wantRefusedAtOnce(t, to, parent, `it holds "mine/"`)
}

func TestUnwritableFolderIsRefused(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write anywhere")
	}
	for _, folder := range []string{"", "/side/x"} {
		to, parent := earlierOnDisk(t)
		must(t, os.Chmod(to.Folder+folder, 0o555))
		wantRefusedAtOnce(t, to, parent, folder+" is not writable")
		must(t, os.Chmod(to.Folder+folder, 0o755))
	}
}

func TestMountPointIsRefused(t *testing.T) {
	to, parent := earlierOnDisk(t)
	if said, err := exec.CommandContext(t.Context(), "mount", "--bind", to.Folder, to.Folder).CombinedOutput(); err != nil {
		t.Skipf("this user cannot mount: %s", said)
	}
	defer func() { must(t, exec.CommandContext(t.Context(), "umount", to.Folder).Run()) }()
	wantRefusedAtOnce(t, to, parent, "it is a mount point")
}

func TestOverwriteKeepsGroup(t *testing.T) {
	to, _ := earlierOnDisk(t)
	groups, err := os.Getgroups()
	must(t, err)
	for _, group := range append(groups, 4242) { // the last that this user may give
		_ = os.Chown(to.Folder, -1, group)
	}
	must(t, os.Chmod(to.Folder, fs.ModeSetgid|0o750))
	before, err := to.Storage.Stat(t.Context(), to.Folder)
	must(t, err)
	must(t, committertest.Run(t.Context(), to, committertest.Tasks()...))
	for _, name := range []string{"", "/part-00000", "/side/x/a"} {
		now, err := to.Storage.Stat(t.Context(), to.Folder+name)
		if err != nil || now.Group != before.Group || name == "" && now.Mode != before.Mode {
			t.Errorf("out%s has group %s and mode %v (%v); the folder had %s and %v", name, now.Group, now.Mode, err, before.Group, before.Mode)
		}
	}
}

func TestOverwriteKeepsACL(t *testing.T) {
	const (
		access, inherited = "system.posix_acl_access", "system.posix_acl_default"
		nobody            = "\xff\xff\xff\xff"
		// The owner and the user 0 may do all, and the group and others nothing.
		list = "\x02\x00\x00\x00" + "\x01\x00\x07\x00" + nobody + "\x02\x00\x07\x00\x00\x00\x00\x00" +
			"\x04\x00\x00\x00" + nobody + "\x10\x00\x07\x00" + nobody + "\x20\x00\x00\x00" + nobody
	)
	to, parent := earlierOnDisk(t)
	if err := unix.Setxattr(parent, inherited, []byte(list), 0); err != nil || runtime.GOOS != "linux" {
		t.Skipf("this file system has no POSIX ACLs: %v", err)
	}
	wantAfterOverwrite := func(want string) {
		t.Helper()
		must(t, committertest.Run(t.Context(), to))
		got := make([]byte, len(list))
		if size, _ := unix.Getxattr(to.Folder, access, got); string(got[:max(size, 0)]) != want {
			t.Errorf("the ACL is %q, want %q", got[:max(size, 0)], want)
		}
	}
	wantAfterOverwrite("")
	must(t, unix.Removexattr(parent, inherited))
	must(t, unix.Setxattr(to.Folder, access, []byte(list), 0))
	wantAfterOverwrite(list)
}
