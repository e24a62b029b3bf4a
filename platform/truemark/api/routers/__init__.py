"""One router for each part of the API. Each decides for itself whose tokens it serves."""
