// Package faults holds only tests. They run real gateway processes, break them and all that they depend on, and judge from
// outside what customers, the model and a tool saw. docs/reliability.md has the method and the commands.
package faults
