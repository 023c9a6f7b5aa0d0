// Package linked is the folder that "tuskless link" makes to stand in for a
// Hadoop installation, and the store in it that stands in for HDFS.
//
//	bin/hadoop, hdfs, mapred, yarn   links to the binary
//	share/hadoop/tools/lib/          an empty Streaming jar, which wrappers look for
//	tuskless-store/                  the root of hdfs:///
//	tuskless-local                   if it exists, the store is not used
//
// Only the marker makes paths local, so deleting the store to clear it is safe.
package linked

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"example.com/tuskless/internal/store/fileio"
)

const (
	jarFolder   = "share/hadoop/tools/lib"
	storeFolder = "tuskless-store"
	localMarker = "tuskless-local"
)

// A Folder is the absolute path of a linked folder.
type Folder string

func (f Folder) join(elements ...string) string {
	return filepath.Join(string(f), filepath.Join(elements...))
}

// Link links each name to this binary, and makes an empty jar. It replaces
// nothing, so it cannot harm a real Hadoop.
func (f Folder) Link(names []string, jar string) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	var missing []string
	for _, name := range names {
		link := f.join("bin", name)
		if _, err := os.Lstat(link); err != nil {
			missing = append(missing, link)
		} else if !isThisBinary(link) {
			return fmt.Errorf("%s exists and is not this binary: remove it, or choose another folder", link)
		}
	}
	for _, folder := range []string{"bin", jarFolder} {
		if err := os.MkdirAll(f.join(folder), 0o777); err != nil {
			return err
		}
	}
	for _, link := range missing {
		if err := os.Symlink(binary, link); err != nil {
			return err
		}
	}
	return touch(f.join(jarFolder, jar))
}

// SetLocal says whether paths with no scheme are local. The store's files stay.
func (f Folder) SetLocal(local bool) error {
	if local {
		return touch(f.join(localMarker))
	}
	if _, usesStore := f.Store(); usesStore {
		return nil
	}
	return os.Remove(f.join(localMarker))
}

// Store returns the folder of the store, and whether it is in use.
func (f Folder) Store() (folder string, used bool) {
	_, err := os.Lstat(f.join(localMarker))
	return f.join(storeFolder), err != nil
}

// Find returns the linked folder through which this binary was called by the
// name program, or else the one that HADOOP_HOME names.
func Find(program string) (folder Folder, found bool) {
	called, _ := exec.LookPath(program) // it also returns a match in a relative folder on PATH
	for _, link := range []string{called, fileio.Join(os.Getenv("HADOOP_HOME"), "bin/hadoop")} {
		// The user may have made links to the links, so look beside each in turn.
		for link != "" && isThisBinary(link) {
			bin, err := realFolder(link)
			if err != nil {
				break
			}
			folder = Folder(filepath.Dir(bin))
			if _, err := os.Stat(folder.join(jarFolder)); err == nil {
				return folder, true
			}
			if link, _ = os.Readlink(link); link != "" && !filepath.IsAbs(link) {
				link = bin + "/" + link
			}
		}
	}
	return "", false
}

// realFolder returns the folder that holds a file, absolute and without links.
func realFolder(file string) (string, error) {
	folder, _ := filepath.Split(file)
	if !filepath.IsAbs(folder) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		folder = here + "/" + folder
	}
	return filepath.EvalSymlinks(folder)
}

func isThisBinary(file string) bool {
	binary, _ := os.Executable() // without it, Stat fails
	self, selfErr := os.Stat(binary)
	other, otherErr := os.Stat(file)
	return selfErr == nil && otherErr == nil && os.SameFile(self, other)
}

// touch makes an empty file, unless the name is taken.
func touch(file string) error {
	if _, err := os.Lstat(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(file, nil, 0o666)
}
