"""Statistics on plain arrays. All of them take the rows' weights."""
