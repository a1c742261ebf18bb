"""What an approval costs in Countersign and in the stock bot. Run `python -m benchmarks.cycles --help`."""
