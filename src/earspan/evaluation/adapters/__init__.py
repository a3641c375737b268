"""Runs Earspan in other harnesses. Each module needs its harness installed."""
