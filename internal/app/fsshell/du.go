package fsshell

// A summary is the sum of a file, or of a folder and all under it.
type summary struct{ folders, files, bytes, stored int64 }

func (c *call) add(sum *summary, it item) error {
	if !it.isDir() {
		sum.files++
		sum.bytes += it.Size
		sum.stored += it.Size * int64(it.copies())
		return nil
	}
	sum.folders++
	entries, err := c.list(it)
	for i := 0; err == nil && i < len(entries); i++ {
		err = c.add(sum, entries[i])
	}
	if err != nil {
		return err
	}
	return c.ctx.Err()
}

func (c *call) du(patterns []string) error {
	var rows [][3]string
	if c.flags["v"] {
		rows = append(rows, [3]string{"SIZE", "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS", "FULL_PATH_NAME"})
	}
	addRow := func(it item) error {
		var sum summary
		err := c.add(&sum, it)
		if err == nil {
			rows = append(rows, [3]string{c.size(sum.bytes), c.size(sum.stored), it.shown})
		}
		return err
	}
	c.each(c.expand(orHere(patterns)), func(it item) error {
		if c.flags["s"] || !it.isDir() {
			return addRow(it)
		}
		entries, err := c.list(it)
		c.each(inStoreOrder(entries), addRow)
		return err
	})
	var first, second int
	for _, row := range rows {
		first, second = max(first, len(row[0])), max(second, len(row[1]))
	}
	for _, row := range rows {
		c.printf("%-*s  %-*s  %s\n", first, row[0], second, row[1], row[2])
	}
	return nil
}

func (c *call) count(patterns []string) error {
	const columns = "%12s %12s %18s %s\n"
	if c.flags["v"] {
		c.printf(columns, "DIR_COUNT", "FILE_COUNT", "CONTENT_SIZE", "PATHNAME")
	}
	c.each(c.expand(patterns), func(it item) error {
		var sum summary
		err := c.add(&sum, it)
		if err == nil {
			c.printf(columns, c.size(sum.folders), c.size(sum.files), c.size(sum.bytes), it.shown)
		}
		return err
	})
	return nil
}
