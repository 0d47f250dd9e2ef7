"""The general actions of the window, in a module for each menu."""
