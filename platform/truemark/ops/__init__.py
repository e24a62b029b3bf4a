"""Starting, checking and watching a server."""
