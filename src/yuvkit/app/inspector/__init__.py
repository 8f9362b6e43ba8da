"""`yuvkit inspect`: a desktop window on the analysis. `window.py` ties its parts together."""
