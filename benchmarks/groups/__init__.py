"""One module for each group of rows. Its docstring is its heading, and its `run(wanted)` yields `Row`s.

`wanted(title)` says whether a row was asked for, so that the others need not be measured.
"""
