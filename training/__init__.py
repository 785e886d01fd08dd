"""Offline training of Cairn's networks."""
