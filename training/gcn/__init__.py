"""GCNv2: keypoints with binary descriptors."""
