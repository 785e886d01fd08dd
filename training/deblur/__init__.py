"""Restores a blurred frame with the help of its neighbours."""
