"""Turning a run into pictures, without a terminal: layers, colour scales, images and GIFs."""
