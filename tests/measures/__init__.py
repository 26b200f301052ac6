"""One module for each measure of measure.py, and what they share."""
