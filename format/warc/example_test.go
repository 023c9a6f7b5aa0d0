package warc_test

import (
	"context"
	"fmt"

	"example.com/tuskless/format/warc"
	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

func ExampleRows() {
	const file = "WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: https://example.com/\r\n" +
		"Content-Length: 5\r\n\r\nHello\r\n\r\n"
	ctx, env := context.Background(), input.Env{Storage: storage.NewMemory()}
	_ = storage.WriteFile(ctx, env.Storage, "/pages.wet", []byte(file))

	var format warc.Rows[warc.Record]
	splits, _ := format.Splits(ctx, env, []string{"/pages.wet"})
	reader, _ := format.Open(ctx, env, splits[0])
	defer func() { _ = reader.Close() }()
	_, page, _ := reader.Next()
	fmt.Println(page.Type, page.URI, page.Headers["Content-Length"], page.Body)
	// Output: conversion https://example.com/ 5 Hello
}
