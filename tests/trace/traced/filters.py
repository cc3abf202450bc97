"""Frames through OpenCV's transparent API, as a real program to trace."""
import hashlib

import cv2
import numpy as np

digest = hashlib.sha1()
frames = np.random.default_rng(1)
for _ in range(30):
    frame = cv2.UMat(frames.integers(0, 256, (720, 1280, 3), dtype=np.uint8))
    grey = cv2.GaussianBlur(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), (7, 7), 1.5)
    edges = cv2.convertScaleAbs(cv2.Sobel(grey, cv2.CV_16S, 1, 0))
    digest.update(cv2.resize(cv2.dilate(edges, np.ones((3, 3), np.uint8)), (640, 360)).get().tobytes())
print(digest.hexdigest())
