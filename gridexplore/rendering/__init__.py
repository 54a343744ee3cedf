"""What there is to see in a run, apart from how it is drawn: layers, colour scales, pictures and GIFs."""
