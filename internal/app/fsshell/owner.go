package fsshell

import (
	"cmp"
	"os"
	"os/user"
	"path"
	"strconv"
	"time"

	"example.com/tuskless/storage"
)

// An account is a local user or group, by its number.
type account struct {
	number  string
	isGroup bool
}

// asHadoopSees names the owners of a local file, and gives an object the owner
// and the mode that S3A makes up for it.
func (c *call) asHadoopSees(info storage.Info) storage.Info {
	switch {
	case info.Owner != "" && c.hasLocalOwners(info.Path):
		info.Owner, info.Group = c.nameOf(account{info.Owner, false}), c.nameOf(account{info.Group, true})
	case isObject(info.Path):
		info.Owner = cmp.Or(os.Getenv("HADOOP_USER_NAME"), c.nameOf(account{strconv.Itoa(os.Getuid()), false}))
		info.Group, info.Mode = info.Owner, info.Mode|0o666
		if info.Mode.IsDir() {
			info.Mode, info.ModTime = info.Mode|0o777, time.Now()
		}
	}
	return info
}

func (c *call) hasLocalOwners(file string) bool {
	return path.IsAbs(file) || isOnDisk(storage.For(c.FS, file))
}

// nameOf spares a listing a look-up for each file.
func (c *call) nameOf(a account) string {
	if _, known := c.accounts[a]; !known {
		c.accounts[a] = a.name()
	}
	return c.accounts[a]
}

func (a account) name() string {
	if a.isGroup {
		if found, err := user.LookupGroupId(a.number); err == nil {
			return found.Name
		}
	} else if found, err := user.LookupId(a.number); err == nil {
		return found.Username
	}
	return a.number
}

// setOwner takes names, where the local store takes numbers.
func (c *call) setOwner(changer storage.Changer, file, owner, group string) error {
	if c.hasLocalOwners(file) {
		if found, err := user.Lookup(owner); owner != "" && err == nil {
			owner = found.Uid
		}
		if found, err := user.LookupGroup(group); group != "" && err == nil {
			group = found.Gid
		}
	}
	return changer.Chown(c.ctx, file, owner, group)
}
