"""Fitting a judge, and finding the confidence from which it may act alone."""

import numpy as np
import torch
from torch import nn

from models.arrays import Array
from models.judge import Judge

HIDDEN = 96
BATCH_SIZE = 512
EPOCHS, FEWEST_STEPS = 10, 1500
AUTOMATIC_PRECISION = 0.995
# However well the easy cases make up for them, fixes more doubtful than this are left to a person.
LEAST_AUTOMATIC_CONFIDENCE = 0.9


def fit_judge(features: Array, answers: Array) -> Judge:
    torch.manual_seed(0)
    features = features.astype(np.float32)
    tensors = {
        "mean": features.mean(axis=0),
        "spread": features.std(axis=0) + np.float32(1e-3),
        "lowest": features.min(axis=0),
        "highest": features.max(axis=0),
    }
    inputs = torch.from_numpy((features - tensors["mean"]) / tensors["spread"])
    targets = torch.from_numpy(answers.astype(np.float32))
    layers = [nn.Linear(inputs.shape[1], HIDDEN), nn.Linear(HIDDEN, HIDDEN), nn.Linear(HIDDEN, 1)]
    network = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])
    steps = max(FEWEST_STEPS, EPOCHS * len(inputs) // BATCH_SIZE)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, steps)
    for _ in range(steps):
        rows = torch.randint(len(inputs), (BATCH_SIZE,))
        # The noise keeps it from trusting fine distinctions that real maps will not share.
        logits = network(inputs[rows] + 0.1 * torch.randn(BATCH_SIZE, inputs.shape[1]))[:, 0]
        optimizer.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(logits, targets[rows]).backward()
        optimizer.step()
        schedule.step()
    for index, layer in enumerate(layers):
        tensors |= {f"weight{index}": layer.weight.detach().numpy(), f"bias{index}": layer.bias.detach().numpy()}
    return Judge(tensors)


def automatic_threshold(confidences: Array, answers: Array) -> float:
    """The lowest confidence above which enough held-out cases are right; above 1 if there is none."""
    order = np.argsort(-confidences)
    precision = np.cumsum(answers[order]) / np.arange(1, len(order) + 1)
    good = np.flatnonzero(precision >= AUTOMATIC_PRECISION)
    return max(float(confidences[order[good[-1]]]), LEAST_AUTOMATIC_CONFIDENCE) if len(good) else 2.0
