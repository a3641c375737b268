"""Sounds that are not speech, and a room that echoes, for the tests and the experiments."""

import numpy as np

RATE = 16_000


def silence(seconds):
    return np.zeros(int(seconds * RATE), np.float32)


def noise(seconds, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, int(seconds * RATE)).astype(np.float32)


def music(seconds, seed=0):
    random = np.random.default_rng(seed)
    time = np.arange(RATE // 2) / RATE
    bars = [
        sum(
            np.sin(2 * np.pi * 220 * 2 ** (note / 12) * overtone * time) / overtone
            for note in random.choice([0, 3, 5, 7, 10, 12, 15], 3)
            for overtone in (1, 2, 3, 4)
        )
        * np.exp(-4 * time)
        for _ in range(2 * seconds)
    ]
    return (0.1 * np.concatenate(bars)).astype(np.float32)


def echo_of(played, slip=5e-5):
    """0.1 s later and with 0.2 s of reverberation, at a microphone whose clock runs slow."""
    room = np.random.default_rng(0).normal(0, 0.05, 3000) * np.exp(-np.arange(3000) / 500)
    room[0] = 1
    echo, places = np.convolve(played, np.pad(room, (RATE // 10, 0))), np.arange(len(played))
    return np.interp(places * (1 + slip), np.arange(len(echo)), echo).astype(np.float32)
