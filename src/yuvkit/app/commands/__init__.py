"""One module for each command, with `configure(parser)` and `run(args)`; its docstring is its help."""
