"""Neural agents: one file for each method, named after its agent.

options.py lists their options, and loads PyTorch only when an agent is built. engine/ holds what is there for
speed, and need not be read to follow a method.
"""
