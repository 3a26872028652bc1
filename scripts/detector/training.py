"""What both stages are trained by."""

import numpy as np
import torch
from public_photos import STARTER
from tqdm import tqdm

from cbir.models import detector


def train(model, batches, steps, rate, decay):
    """AdamW on one cycle. `model(batch)` gives a loss. Only matrices decay."""
    groups = [
        [one for one in model.parameters() if (one.ndim > 1) == is_matrix] for is_matrix in (True, False)
    ]
    optimiser = torch.optim.AdamW(
        [{"params": groups[0]}, {"params": groups[1], "weight_decay": 0}],
        rate,
        (0.9, 0.98),
        1e-8,
        decay,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, steps, pct_start=0.06, cycle_momentum=False
    )
    mean, progress = None, tqdm(range(steps), type(model).__name__, mininterval=30)
    for _, batch in zip(progress, batches, strict=False):
        losses = model(batch)
        optimiser.zero_grad()
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 2)
        optimiser.step()
        schedule.step()
        mean = losses.detach() if mean is None else mean.lerp(losses.detach(), 0.01)
        progress.set_postfix_str(mean.numpy().round(3), refresh=False)
    return model.eval().requires_grad_(False)


def in_half():
    """Processors without AVX-512 only emulate bfloat16."""
    return torch.autocast("cpu", torch.bfloat16, torch.backends.cpu.get_cpu_capability() == "AVX512")


def ship(part, weights):
    np.savez_compressed(STARTER / f"{part}.npz", **{name: np.float16(one) for name, one in weights.items()})
    for loaded in detector.weights, detector.graph_file:
        loaded.cache_clear()


def shipped(part):
    return {name: torch.from_numpy(one) for name, one in detector.weights(part).items()}
