"""Recording runs: their steps and keyframes, the replay file, and seeking within them."""
