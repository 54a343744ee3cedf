"""Playing: lessons, attempts at them, rankings and scores."""
