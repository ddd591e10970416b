"""The rules that only `check` needs. What stops a conversion is found by each importer's own `faults`."""
