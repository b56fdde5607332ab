"""What a model makes of each sample and variable, and the limits of what it has seen."""
