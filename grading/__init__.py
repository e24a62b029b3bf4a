"""Files in, verdict out. Nothing here imports Django or `truemark`."""
