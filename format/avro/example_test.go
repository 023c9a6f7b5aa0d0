package avro_test

import (
	"context"
	"fmt"

	"example.com/tuskless/format/avro"
	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

func ExampleRows() {
	const (
		schema = `{"type":"record","name":"W","fields":[{"name":"town","type":"string"},{"name":"temp","type":"int"}]}`
		sync   = "0123456789abcdef"
		file   = "Obj\x01\x02\x16avro.schema\xc8\x01" + schema + "\x00" + sync + "\x02\x0c\x08Oslo\x05" + sync
	)
	ctx, env := context.Background(), input.Env{Storage: storage.NewMemory()}
	_ = storage.WriteFile(ctx, env.Storage, "/weather.avro", []byte(file))

	type reading struct {
		Town string `row:"town"`
		Temp int    `row:"temp"`
	}
	var format avro.Rows[reading]
	splits, _ := format.Splits(ctx, env, []string{"/weather.avro"})
	reader, _ := format.Open(ctx, env, splits[0])
	defer func() { _ = reader.Close() }()
	_, first, _ := reader.Next()
	fmt.Printf("%+v\n", first)
	// Output: {Town:Oslo Temp:-3}
}
