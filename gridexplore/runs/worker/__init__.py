"""Worker processes, in which users' code runs so that it cannot hang or crash the app or a bench."""
