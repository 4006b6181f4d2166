"""The training loop that all networks share."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from firmware_app.inference.encoding import PIXEL_SCALE, PIXEL_ZERO
from firmware_app.photo.pixels import Array, Rgb

WEIGHTS = Path(__file__).with_name("weights")
_CHECKS = 6


def as_input(pictures: Sequence[Rgb]) -> Tensor:
    """A batch as the networks take it; the permutation leaves it channels-last in memory."""
    pixels = torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2)
    return (pixels.float() - PIXEL_ZERO) * PIXEL_SCALE


def as_target(maps: Sequence[Array]) -> Tensor:
    return torch.from_numpy(np.stack(maps)).permute(0, 3, 1, 2).float()


def forward(net: nn.Module, pictures: Sequence[Rgb]) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        logits: Tensor = net(as_input(pictures))
    return logits.float()


def predict(net: nn.Module, picture: Rgb) -> Array:
    """Logits for one picture, laid out as the device's runtime gives them."""
    net.eval()
    with torch.no_grad():
        return forward(net, [picture])[0].permute(1, 2, 0).contiguous().numpy()


def overlap_loss(logits: Tensor, target: Tensor, known: Tensor | None = None) -> Tensor:
    """Cross-entropy plus Dice, for each class over the whole batch, where labels are `known`."""
    known = torch.ones_like(target[..., :1, :1]) if known is None else known
    entropy = functional.binary_cross_entropy_with_logits(logits, target, known.expand_as(target))
    marked, target = logits.sigmoid() * known, target * known
    axes = (0, 2, 3)
    dice = (2 * (marked * target).sum(axes) + 20) / (marked.sum(axes) + target.sum(axes) + 20)
    return 3 * entropy + 1 - dice.mean()


def train(
    name: str,
    net: nn.Module,
    loss: Callable[[], Tensor],
    validate: Callable[[], float],
    minutes: float,
    rate: float,
    helper: nn.Module | None = None,
) -> None:
    """Descend on `loss` for a time, with a checkpoint and a `validate` score at every sixth.

    `helper` learns too, but is not saved.
    """
    net.to(memory_format=torch.channels_last)
    weights = [*net.parameters(), *(helper.parameters() if helper else ())]
    optimiser = torch.optim.AdamW(weights, rate, weight_decay=0.02, fused=True)
    spent, steps = 0.0, 0
    for check in range(1, _CHECKS + 1):
        net.train()
        losses: list[float] = []
        while not losses or spent < 60 * minutes * check / _CHECKS:
            began, done = time.monotonic(), min(1.0, spent / (60 * minutes))
            for group in optimiser.param_groups:
                group["lr"] = rate * min((steps + 1) / 60, (1 + math.cos(math.pi * done)) / 2)
            optimiser.zero_grad()
            value = loss()
            torch.autograd.backward(value)
            nn.utils.clip_grad_norm_(weights, 2.0)
            optimiser.step()
            losses.append(value.item())
            spent, steps = spent + time.monotonic() - began, steps + 1
        save(name, net)
        score = validate()
        print(f"{name}: step {steps}, loss {np.mean(losses):.3f}, val {score:.4f}", flush=True)


def save(name: str, net: nn.Module) -> None:
    partial = WEIGHTS / f"{name}.partial"
    # Half precision for the kernels, which end as int8 anyway, halves the files.
    state = {k: (v.half() if v.ndim > 1 else v).contiguous() for k, v in net.state_dict().items()}
    torch.save(state, partial)
    partial.replace(WEIGHTS / f"{name}.pt")


def load(name: str, net: nn.Module) -> nn.Module:
    net.load_state_dict(torch.load(WEIGHTS / f"{name}.pt", weights_only=True))
    return net.eval()
