import sys

# These need Mesa's EGL.
collect_ignore_glob = [] if sys.platform == "linux" else ["*"]
