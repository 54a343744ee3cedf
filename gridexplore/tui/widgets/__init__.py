"""Widgets, and the painters that turn a frame into lines of text."""
