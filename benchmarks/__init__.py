"""Speed and size goals. Run one with `python -m benchmarks.NAME`, or all with `make benchmarks`."""
