// Package benchmarks holds only the benchmarks that span packages. Most run the real gateway as a child process against
// fakes on loopback, and read its CPU time from Linux, so that neither the fakes nor the customers count.
// scripts/bench runs them.
package benchmarks
