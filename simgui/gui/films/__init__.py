"""A run as a film, or as a web page that plays it."""
