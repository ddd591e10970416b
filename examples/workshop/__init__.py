"""The parts from which `make_example.py` builds Dusty: shapes, a body, paint and motion."""
