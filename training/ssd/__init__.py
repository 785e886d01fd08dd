"""The single-shot detector (SSD) that finds objects in keyframes."""
