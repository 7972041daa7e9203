"""The one neural network: its inputs, its layers and its training."""
