"""Small files, every way of spoiling them, and the trial that each result must pass. `fuzz/run.py` uses them too."""
