// Package tests holds the tests of whole jobs, which use only the public API.
package tests
