package engine

import (
	"cmp"
	"context"
	"strings"

	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

// A receipt lies in the output of an inner step of a chain, so that a run with
// Resume can tell that the step is done.
type receipt struct {
	Fingerprint fingerprint
	Counters    progress.Counters
	Sizes       fileSizes
}

const receiptName = "_RECEIPT"

// A ChainFolder holds what lies between the steps of a chain. It is empty for a job by itself.
type ChainFolder string

// Holds reports whether an output folder is that of an inner step.
func (c ChainFolder) Holds(folder string) bool {
	return c != "" && strings.HasPrefix(folder, string(c)+"/")
}

// isInnerStep reports whether folder belongs to a chain that can be resumed.
func (d *driver) isInnerStep(folder string) bool { return d.Resume && d.Chain.Holds(folder) }

// redeem reports whether folder holds this very job's output, and then takes
// over its counters.
func (d *driver) redeem(ctx context.Context, folder string, now fingerprint) (bool, error) {
	var found receipt
	if whole, err := decodeFile(ctx, d.Storage, folder+"/"+receiptName, &found); !whole {
		return false, err
	}
	next, unchanged := d.isUnchanged(now, found.Fingerprint)
	if !unchanged {
		return false, nil
	}
	if intact, err := found.Sizes.areIntact(ctx, d.Storage); !intact {
		return false, err
	}
	if next != found.Fingerprint { // it knows of this run's log
		encoded, err := encodeFile(receipt{next, found.Counters, found.Sizes})
		path := folder + "/" + receiptName
		if err := cmp.Or(err, d.Storage.Remove(ctx, path), storage.WriteFile(ctx, d.Storage, path, encoded)); err != nil {
			return false, err
		}
	}
	for _, name := range found.Counters.Names() {
		if name.Group == progress.JobGroup || name == progress.ReusedTasks {
			delete(found.Counters, name)
		}
	}
	all := &outcome{Batch: batch{End: d.plan.Maps + d.plan.Reduces}, Counters: found.Counters}
	return true, d.monitor.add(progress.Map, all, progress.ReusedTasks)
}

// writeReceipt returns a folder to commit with the winners'.
func (d *driver) writeReceipt(ctx context.Context, now fingerprint, winners []string, output string) (string, error) {
	sizes := fileSizes{}
	for _, winner := range winners {
		if err := sizes.add(ctx, d.Storage, winner, output); err != nil {
			return "", err
		}
	}
	counters, _ := d.monitor.totals()
	encoded, err := encodeFile(receipt{now, counters, sizes})
	if err != nil {
		return "", err
	}
	folder := d.plan.WorkFolder + "/receipt"
	if err := storage.WriteFile(ctx, d.Storage, folder+"/"+receiptName, encoded); err != nil {
		return "", err
	}
	return folder, d.Storage.Sync(ctx, folder+"/"+receiptName)
}
