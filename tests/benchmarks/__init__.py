"""Speed and memory beside the fastest peers. Run on request: `python -m tests.benchmarks`."""
