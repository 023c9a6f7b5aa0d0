package engine

import (
	"bytes"
	"encoding/base64"
	"encoding/gob"
	"maps"
	"strings"

	"example.com/tuskless/internal/secret"
)

// A ticket is all that a worker's command line says, but for its batch. As one
// word of base 64 it passes through any engine's quoting.
type ticket struct {
	Order string
	// Storage holds the settings with which the order can be reached.
	Storage map[string]string
}

func (r *remote) newTicket(order string) (string, error) {
	t := ticket{order, map[string]string{}}
	if configured, ok := r.Storage.(interface{ Settings() map[string]string }); ok {
		for name, value := range configured.Settings() {
			if family, _, _ := strings.Cut(name, "."); (family == "fs" || family == "dfs" || family == "hadoop") && !secret.In(name) {
				t.Storage[name] = value
			}
		}
	}
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(t)
	return base64.RawURLEncoding.EncodeToString(encoded.Bytes()), err
}

func readTicket(word string) (t ticket, err error) {
	err = gob.NewDecoder(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(word))).Decode(&t)
	return t, err
}

// withoutSecrets returns the settings that may be saved.
func withoutSecrets(settings map[string]string) map[string]string {
	settings = maps.Clone(settings)
	maps.DeleteFunc(settings, func(name, _ string) bool { return secret.OfStorage(name) })
	return settings
}
