"""Skinning mathematics on scenes: bind poses, refitting, retargeting and measuring error. No file formats."""
