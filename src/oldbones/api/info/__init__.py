"""Saying what is in a file, with a module for each family of formats."""
