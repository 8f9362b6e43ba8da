import sys

from yuvkit.app.cli import main

sys.exit(main())
