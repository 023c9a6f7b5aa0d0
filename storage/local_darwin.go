package storage

import (
	"os"

	"golang.org/x/sys/unix"
)

func renameExclusive(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }

func renameExchange(a, b string) error { return unix.RenamexNp(a, b, unix.RENAME_SWAP) }

func startWriteBack(*os.File, int64, int64) {}

func dropFromCache(*os.File, int64, int64) {}

func isInMemory(string) bool { return false }

func suitsDirect(*os.File) bool      { return false }
func setDirect(*os.File, bool) error { return nil }
func adviseHugePages([]byte)         {}
