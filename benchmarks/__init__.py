"""Accuracy, calibration and speed, beside the peers. Run each from the checkout: python -m benchmarks.NAME"""
