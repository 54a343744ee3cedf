"""What runs the neural methods: networks stacked over seeds, replay, encoders, Adam and CUDA graphs."""
