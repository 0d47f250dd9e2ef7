"""Ready-made networks of introductory courses."""
