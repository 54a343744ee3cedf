"""Level files: their kinds, generators and importers, and the catalogue of built-in ones."""
