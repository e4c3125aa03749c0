"""Ranks tools and passages by need."""
