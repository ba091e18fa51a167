"""Speed, memory and accuracy targets. Run `make bench`; docs/benchmarks.md has the method."""
