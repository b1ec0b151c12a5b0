"""`make bench`: one run that measures the figures in docs/performance.md, and writes them there."""
