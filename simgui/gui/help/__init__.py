"""The manual and the gallery of examples."""
