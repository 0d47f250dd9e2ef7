"""The window. Gesture, action, edit, view, in that order: nothing here writes to a model except through handles."""
