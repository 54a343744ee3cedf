"""Benching: suites, running them here or on a cluster, statistics, gates, stored results and plots."""
