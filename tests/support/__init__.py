"""Independent judges and sample builders that the tests share."""
