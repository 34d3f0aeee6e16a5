"""Benchmarks of the daemon beside its peers. Start them with bench/run."""
