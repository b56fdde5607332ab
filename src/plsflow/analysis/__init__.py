"""What the stages share: settings, what they hand to each other, and the scoring of models."""
