"""The training loop. Every random choice follows from the seed and the step, so a resumed run ends the same."""

import copy
import math
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from training.data.cache import ImageCache
from training.data.sample import Sample
from training.data.sampling import Sampler, match_by_subject
from training.features import BATCH, head_features, subject_embeddings
from training.network import DEVICE, Backbone, Logits, Network, mixed_precision
from training.recipe import Recipe, Stage
from training.run import Run

SAVE_EVERY_SECONDS = 60
LABEL_SMOOTHING = 0.02  # some labels are wrong
TOKENS_PER_PASS = 1 << 16 if DEVICE.type == "cuda" else 1 << 10  # a CPU is fastest on what fits its cache


def train(recipe: Recipe, samples: Sequence[Sample], images: ImageCache, run: Run, workers: int = 0) -> None:
    training, validation = ([s for s in samples if s.split == split] for split in ("train", "val"))
    state = run.resume()
    paired = any(stage.paired_share for stage in recipe.stages)
    sampler = Sampler(
        training, match_by_subject(training, subject_embeddings(training, images).numpy()) if paired else ()
    )

    architecture = recipe.architecture
    backbone = Backbone.pretrained(architecture.backbone, architecture.input_size, architecture.depth)
    torch.manual_seed(recipe.seed)
    network = Network(architecture, backbone).to(DEVICE)
    for number in range(state["stage"] if state else 0, len(recipe.stages)):
        stage = recipe.stages[number]
        features = [
            None if stage.tuned_blocks else head_features(s, images, architecture) for s in (training, validation)
        ]
        if features[0] is not None:
            network.head.standardise_on(features[0].to(DEVICE))
        batches = Batches(Inputs(training, images, features[0]), sampler, stage, (recipe.seed, number))
        network = _train_stage(network, number, batches, Inputs(validation, images, features[1]), run, state, workers)
        state = None
    run.save_model(network)


class Inputs:
    """What the network is fed: cached features where there are any, else pixels."""

    def __init__(self, samples: Sequence[Sample], images: ImageCache, features: Tensor | None) -> None:
        self.samples, self.images, self.features = samples, images, features
        # Columns: generated; document (NaN where unknown).
        self.labels = torch.from_numpy(np.array([(s.is_ai, s.is_document) for s in samples], np.float32))

    def take(self, indices: list[int], seed: str = "") -> Tensor:
        if self.features is not None:
            return self.features[indices]
        views = [self.images.input(self.samples[index], f"{seed}/{slot}") for slot, index in enumerate(indices)]
        return torch.from_numpy(np.stack(views))


class Batches(Dataset[tuple[Tensor, Tensor, int]]):
    """For each step: the inputs, their labels, and a seed for dropout."""

    def __init__(self, inputs: Inputs, sampler: Sampler, stage: Stage, seed: tuple[int, ...]) -> None:
        self.inputs, self.sampler, self.stage, self.seed = inputs, sampler, stage, seed

    def __getitem__(self, step: int) -> tuple[Tensor, Tensor, int]:
        rng = np.random.default_rng([*self.seed, step])
        indices = self.sampler.batch(self.stage.batch_size, self.stage.paired_share, rng)
        seed = int(rng.integers(1 << 62))
        return self.inputs.take(indices, str(seed)), self.inputs.labels[indices], seed


def _train_stage(
    network: Network,
    number: int,
    batches: Batches,
    validation: Inputs,
    run: Run,
    state: dict[str, Any] | None,
    workers: int,
) -> Network:
    stage = batches.stage
    average = copy.deepcopy(network).eval()
    optimizer = torch.optim.AdamW(_parameter_groups(network, stage), weight_decay=stage.weight_decay, fused=True)
    parts: dict[str, Any] = {"network": network, "average": average, "optimizer": optimizer}
    if state:
        for name, part in parts.items():
            part.load_state_dict(state[name])
    done = state["step"] if state else 0

    loader = DataLoader(
        batches, None, sampler=range(done, stage.steps), num_workers=workers if stage.tuned_blocks else 0
    )
    progress = tqdm(loader, f"Stage {number + 1}", total=stage.steps, initial=done, unit="step")
    losses, saved_at = [], time.monotonic()
    network.train()
    for step, (inputs, labels, seed) in enumerate(progress, done + 1):
        torch.manual_seed(seed)
        for group in optimizer.param_groups:
            group["lr"] = group["peak_rate"] * _warm_up_and_decay(step / (stage.steps + 1))
        losses.append(_accumulate_gradients(network, stage, inputs, labels))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True)
        optimizer.step()
        optimizer.zero_grad()
        _update_average(average, network, min(stage.averaging, step / (step + 9)))

        validating = step * stage.validations % stage.steps < stage.validations
        if validating or time.monotonic() - saved_at > SAVE_EVERY_SECONDS:
            point = {"loss": float(np.mean(losses))}
            if validating:
                point["val_auroc"] = _auroc(average, stage, validation)
                progress.set_postfix(point)
            run.record["curve"].append({"stage": number + 1, "step": step, **point})
            run.record["seconds"] += time.monotonic() - saved_at
            run.save_state(stage=number, step=step, **{name: part.state_dict() for name, part in parts.items()})
            losses, saved_at = [], time.monotonic()
    return average


def _parameter_groups(network: Network, stage: Stage) -> list[dict[str, Any]]:
    network.backbone.requires_grad_(False)
    groups = [{"params": list(network.head.parameters()), "peak_rate": stage.head_rate}]
    for from_top, block in enumerate(network.backbone.blocks[::-1][: stage.tuned_blocks]):
        rate = stage.backbone_rate * stage.layer_decay**from_top
        groups.append({"params": list(block.requires_grad_().parameters()), "peak_rate": rate})
    return groups


def _warm_up_and_decay(done: float) -> float:
    return min(done / 0.05, (1 + math.cos(math.pi * done)) / 2)


def _logits(network: Network, stage: Stage, inputs: Tensor, keep: int | None = None) -> Logits:
    if not stage.tuned_blocks:
        return network.from_features(inputs.to(DEVICE))
    with mixed_precision():
        return Logits(*(logits.float() for logits in network(inputs.to(DEVICE), keep)))


def _accumulate_gradients(network: Network, stage: Stage, inputs: Tensor, labels: Tensor) -> float:
    per_pass = (
        max(1, TOKENS_PER_PASS // (stage.tokens or network.backbone.grid**2)) if stage.tuned_blocks else len(inputs)
    )
    targets = labels.to(DEVICE) * (1 - 2 * LABEL_SMOOTHING) + LABEL_SMOOTHING
    total = 0.0
    for part, target in zip(inputs.split(per_pass), targets.split(per_pass), strict=True):
        image, patches, document = _logits(network, stage, part, stage.tokens)
        is_ai, is_document = target.unbind(1)
        image_loss = binary_cross_entropy_with_logits(image, is_ai)
        patch_loss = binary_cross_entropy_with_logits(patches, is_ai[:, None].expand_as(patches))
        document_loss = binary_cross_entropy_with_logits(document, is_document.nan_to_num(), is_document.isfinite())
        share = len(part) / len(inputs)
        torch.autograd.backward((image_loss + stage.patch_loss * patch_loss + document_loss) * share)
        total += image_loss.item() * share
    return total


@torch.no_grad()
def _update_average(average: Network, network: Network, decay: float) -> None:
    for mean, parameter in zip(average.parameters(), network.parameters(), strict=True):
        if parameter.requires_grad:
            mean.lerp_(parameter, 1 - decay)


@torch.no_grad()
def _auroc(network: Network, stage: Stage, validation: Inputs) -> float:
    parts = torch.arange(len(validation.samples)).split(BATCH)
    logits = torch.cat([_logits(network, stage, validation.take(part.tolist())).image.cpu() for part in parts])
    return float(roc_auc_score(validation.labels[:, 0], logits))
