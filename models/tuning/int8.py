"""What the int8 image tower needs to know of a model, measured on the renders in views/.

The renders show the generated meshes in examples/, and no label is used.
"""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

VIEWS = Path(__file__).parent / "views"
# Each try halves the range, in logarithms, of the limits' share of the tokens' variance.
LEAST_SHARE, MOST_SHARE, TRIES = 0.02, 1.28, 5


def pixels_of(tower: Any) -> Any:
    side = tower.config.image_size
    views = [
        Image.open(path).convert("RGB").resize((side, side), Image.Resampling.LANCZOS)
        for path in sorted(VIEWS.glob("*.png"))
    ]
    return torch.tensor(np.stack(views)).permute(0, 3, 1, 2) / 127.5 - 1


def activations(tower: Any) -> bytes:
    """Little-endian float16: for each block, for the inputs of its query, attention output and
    first MLP layers, each channel's mean and then its largest distance from that."""
    rows: list[Any] = []

    def record(_layer: Any, inputs: tuple[Any, ...]) -> None:
        tokens = inputs[0].flatten(0, 1)
        mean = tokens.mean(0)
        rows.extend([mean, (tokens - mean).abs().amax(0)])

    hooks = [
        layer.register_forward_pre_hook(record)
        for block in tower.encoder.layers
        for layer in (block.self_attn.q_proj, block.self_attn.out_proj, block.mlp.fc1)
    ]
    tower(pixels_of(tower))
    for hook in hooks:
        hook.remove()
    return bytes(torch.stack(rows).numpy().astype("<f2").tobytes())


def merged(tokens: Any, counts: Any, limit: float) -> tuple[Any, Any]:
    """Ward's method, as clip/src/merge.rs does it."""
    tokens, counts = tokens.clone(), counts.clone()
    is_left = torch.ones(len(counts), dtype=torch.bool)
    costs = torch.cdist(tokens, tokens) ** 2 / (1 / counts[:, None] + 1 / counts)
    costs.fill_diagonal_(torch.inf)
    while costs.min() <= limit:
        a, b = divmod(int(costs.argmin()), len(counts))
        tokens[a] = (counts[a] * tokens[a] + counts[b] * tokens[b]) / (counts[a] + counts[b])
        counts[a] += counts[b]
        is_left[b] = False
        joined = ((tokens - tokens[a]) ** 2).sum(1) / (1 / counts[a] + 1 / counts)
        costs[a] = costs[:, a] = joined.where(is_left, torch.inf)
        costs[b] = costs[:, b] = costs[a, a] = torch.inf
    return tokens[is_left], counts[is_left]


def embed_merged(tower: Any, pixels: Any, limits: list[float]) -> Any:
    tokens = tower.embeddings(pixels[None])[0]
    counts = torch.ones(len(tokens))
    for block, limit in zip(tower.encoder.layers, limits, strict=True):
        tokens, counts = merged(tokens, counts, limit)
        tokens = block(tokens[None], counts.log().expand(1, 1, len(counts), -1))[0]
    patches = tokens.repeat_interleave(counts.long(), 0)
    return tower.head(tower.post_layernorm(patches[None]))[0]


def merge_limits(tower: Any, least_cosine: float) -> list[float]:
    """The highest limits, as one share of each block's usual variance among the tokens, at which
    the mean cosine to the embeddings without merging stays at `least_cosine`."""
    pixels = pixels_of(tower)[::2]
    variances: list[float] = []

    def record(_block: Any, inputs: tuple[Any, ...]) -> None:
        # Medians, since a few tokens are far larger than all others.
        offsets = inputs[0] - inputs[0].median(1, keepdim=True).values
        variances.append(float((offsets**2).sum(2).median()))

    hooks = [block.register_forward_pre_hook(record) for block in tower.encoder.layers]
    whole = tower(pixels).pooler_output
    for hook in hooks:
        hook.remove()
    low, high = LEAST_SHARE, MOST_SHARE
    for _ in range(TRIES):
        share = (low * high) ** 0.5
        limits = [share * variance for variance in variances]
        found = torch.stack([embed_merged(tower, view, limits) for view in pixels])
        holds = torch.cosine_similarity(found, whole).mean() >= least_cosine
        low, high = (share, high) if holds else (low, share)
    return [float(f"{low * variance:.3g}") for variance in variances]
