"""The finite-horizon MDP that every level compiles to, its sampler and its exact solver."""
