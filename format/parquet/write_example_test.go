package parquet_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"example.com/tuskless/format/parquet"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

// A job gives the format to tuskless.Write. Here it writes one part by itself.
func ExampleRows_Create() {
	type visit struct {
		At   time.Time `row:"at"`
		Tags []string  `row:"tags"`
	}
	part := output.Part{Storage: storage.NewMemory(), Folder: "/", Name: "part-00000"}
	w, err := parquet.Rows[visit]{}.Create(context.Background(), part)
	if err != nil {
		log.Fatal(err)
	}
	at := time.Date(2024, 5, 31, 12, 0, 0, 123_456_789, time.UTC)
	if err := w.Write(visit{at.Truncate(time.Microsecond), []string{"new"}}, struct{}{}); err != nil {
		log.Fatal(err)
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	file, err := storage.ReadFile(context.Background(), part.Storage, "/part-00000.parquet")
	fmt.Printf("%.4s %v\n", file, err)
	// Output: PAR1 <nil>
}
