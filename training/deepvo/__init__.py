"""DeepVO: metric motion from pairs of frames."""
