"""Fitting a judge, and finding the confidence from which it may act alone."""

import numpy as np
import torch
from torch import nn

from models.arrays import Array
from models.judge import Judge

MEMBERS, HIDDEN = 4, 80
NOISE = 0.17
BATCH_SIZE = 512
EPOCHS, FEWEST_STEPS = 6, 1500
AUTOMATIC_PRECISION = 0.995
# However well the easy cases make up for them, fixes more doubtful than this are left to a person.
LEAST_AUTOMATIC_CONFIDENCE, NEVER = 0.9, 2.0
FEWEST_VOUCHING = 200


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
    members = [_fit_member(inputs, targets) for _ in range(MEMBERS)]
    for index, layers in enumerate(zip(*members, strict=True)):
        tensors[f"weight{index}"] = np.stack([layer.weight.detach().T.contiguous().numpy() for layer in layers])
        tensors[f"bias{index}"] = np.stack([layer.bias.detach()[None].numpy() for layer in layers])
    return Judge(tensors)


def _fit_member(inputs: torch.Tensor, targets: torch.Tensor) -> list[nn.Linear]:
    layers = [nn.Linear(inputs.shape[1], HIDDEN), nn.Linear(HIDDEN, HIDDEN), nn.Linear(HIDDEN, 1)]
    network = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])
    steps = max(FEWEST_STEPS, EPOCHS * len(inputs) // BATCH_SIZE)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.5, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, steps)
    # It keeps a judge from trusting fine distinctions that real maps will not share.
    noise = NOISE * torch.randn(40 * BATCH_SIZE, inputs.shape[1])
    for _ in range(steps):
        rows = torch.randint(len(inputs), (BATCH_SIZE,))
        logits = network(inputs[rows] + noise[torch.randint(len(noise), (BATCH_SIZE,))])[:, 0]
        optimizer.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(logits, targets[rows]).backward()
        optimizer.step()
        schedule.step()
    return layers


def automatic_threshold(confidences: Array, answers: Array) -> float:
    """The lowest confidence above which enough held-out cases are right; above 1 if too few vouch for any."""
    order = np.argsort(-confidences)
    precision = np.cumsum(answers[order]) / np.arange(1, len(order) + 1)
    is_eligible = (confidences[order] >= LEAST_AUTOMATIC_CONFIDENCE) & (np.arange(len(order)) >= FEWEST_VOUCHING)
    good = np.flatnonzero((precision >= AUTOMATIC_PRECISION) & is_eligible)
    return float(confidences[order[good[-1]]]) if len(good) else NEVER
