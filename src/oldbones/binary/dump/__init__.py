"""Documents as JSON that people can read, diff and edit, and that builds back to the same bytes."""
