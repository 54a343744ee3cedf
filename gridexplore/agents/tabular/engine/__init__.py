"""What makes the planners fast. A reader of the methods need not open it."""
