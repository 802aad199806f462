"""Fits the figures of kernels/calibration/figures.csv to the rows of measurements.csv.

A run of all rows is too slow for an optimiser to ask for often. So `slopes` measures how each row answers to
each figure, `model` minimises the error of that linear model, and `search` keeps only the steps that true
runs confirm.
"""
