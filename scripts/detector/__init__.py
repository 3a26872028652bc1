"""The steps of build_detector.py."""
