"""Tapes of steps and keyframes, the replay file, and moving through them."""
