"""Helpers for programs that were written for CUDA."""
