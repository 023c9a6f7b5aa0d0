package output_test

import (
	"context"
	"fmt"
	"log"

	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

func ExampleText() {
	type sales struct {
		Count int
		Total float64
	}
	appendRecord := output.Text[string, sales]{Separator: ","}.Appender(output.Settings{})
	fmt.Printf("%s", appendRecord(nil, "tea", sales{3, 12}))
	// Output: tea,3,12.0
}

func ExampleLines() {
	format := output.Lines[string, int](func(dst []byte, word string, count int) []byte {
		return fmt.Appendf(dst, "%s appears %d times", word, count)
	})
	appendRecord := format.Appender(output.Settings{})
	fmt.Printf("%s", appendRecord(appendRecord(nil, "tusk", 2), "trunk", 5))
	// Output:
	// tusk appears 2 times
	// trunk appears 5 times
}

func ExampleBadRecordError() {
	format := output.Lines[string, int](func(dst []byte, word string, count int) []byte {
		if count < 0 {
			panic(&output.BadRecordError{Err: fmt.Errorf("the count %d is negative", count)})
		}
		return fmt.Appendf(dst, "%s=%d", word, count)
	})
	w, err := format.Create(context.Background(), output.Part{Storage: storage.NewMemory(), Folder: "/", Name: "part-00000"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(w.Write("tusk", -2), w.Close())
	// Output: the count -2 is negative <nil>
}

// A job does this for its tasks.
func ExampleRename() {
	ctx, fsys := context.Background(), storage.NewMemory()
	to := output.Destination{Storage: fsys, Folder: "/counts"}
	draft, err := output.Rename{}.Begin(ctx, to)
	if err != nil {
		log.Fatal(err)
	}
	attempt := draft.WorkFolder() + "/attempt-0"
	if err := storage.WriteFile(ctx, fsys, attempt+"/part-00000", nil); err != nil {
		log.Fatal(err)
	}
	if err := draft.Commit(ctx, []string{attempt}); err != nil {
		log.Fatal(err)
	}

	for entry, err := range storage.Walk(ctx, fsys, "/counts") {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(entry.Path)
	}
	_, err = output.Rename{}.Begin(ctx, to)
	fmt.Println(err)
	// Output:
	// /counts/_SUCCESS
	// /counts/part-00000
	// Output directory file:/counts already exists
}
