"""Reads dice from pictures. OpenCV loads only with the modules that look at pixels."""
