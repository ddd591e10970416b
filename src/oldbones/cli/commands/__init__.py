"""One module per command, with `configure(parser)` and `execute(args) -> exit status`.

Each imports the library inside `execute`, so that `--help` stays quick.
"""
