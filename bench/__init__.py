"""Runs Cairn and its peers on the same recordings, and prints one table."""
