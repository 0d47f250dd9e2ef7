"""Handles, history, the timeline and recordings: how a model is read and changed."""
