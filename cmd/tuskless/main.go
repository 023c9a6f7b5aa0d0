// Tuskless runs MapReduce jobs, Hadoop Streaming command lines among them, with
// no JVM. See tuskless --help.
package main

import "example.com/tuskless/internal/app/cli"

func main() { cli.Main() }
