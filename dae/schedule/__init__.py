"""Lanes, stages and queue depths: the one final description of the hardware."""
