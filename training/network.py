"""DINOv2, cut after the last block that is read, with heads on its pooled tokens and on each patch."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

import torch
from torch import Tensor, nn
from transformers import Dinov2Config, Dinov2Model

from training.recipe import Architecture, Pool

POOLS: tuple[Pool, ...] = get_args(Pool)
IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Logits(NamedTuple):
    image: Tensor  # generated?
    patches: Tensor  # generated, judging by each patch?
    document: Tensor  # a document or a screenshot?


def mixed_precision() -> torch.autocast:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    native = torch.cuda.is_bf16_supported() if DEVICE.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=native)


def pool(tokens: Tensor) -> Tensor:
    """batch × tokens × width → batch × POOLS × width."""
    patches = tokens[:, 1:]
    mean = patches.mean(1)
    deviation = ((patches * patches).mean(1) - mean * mean).clamp_min(1e-6).sqrt()
    return torch.stack((tokens[:, 0], mean, deviation), 1)


class Backbone(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, dino: Dinov2Model, input_size: int, depth: int) -> None:
        super().__init__()
        self.config = dino.config
        self.grid: int = input_size // dino.embeddings.patch_embeddings.projection.stride[0]
        self.embeddings = dino.embeddings
        self.blocks = dino.encoder.layer[:depth]
        # Interpolate the positions once, so that no run and no exported graph has to.
        tokens = torch.empty(1, self.grid**2 + 1, dino.config.hidden_size)
        positions = self.embeddings.interpolate_pos_encoding(tokens, input_size, input_size)
        self.embeddings.position_embeddings = nn.Parameter(positions.detach())
        self.register_buffer("mean", 255 * torch.tensor(IMAGENET_MEAN), persistent=False)
        self.register_buffer("std", 255 * torch.tensor(IMAGENET_STD), persistent=False)

    @classmethod
    def pretrained(cls, name: str, input_size: int, depth: int) -> "Backbone":
        # On a CPU, eager attention beats the fused kernel at these few tokens.
        attention = "sdpa" if DEVICE.type == "cuda" else "eager"
        return cls(Dinov2Model.from_pretrained(name, attn_implementation=attention), input_size, depth)

    @classmethod
    def untrained(cls, config: dict[str, object], input_size: int, depth: int) -> "Backbone":
        return cls(Dinov2Model(Dinov2Config.from_dict(config, attn_implementation="eager")), input_size, depth)

    def forward(self, rgba: Tensor, read_blocks: Sequence[int], keep: int | None = None) -> list[Tensor]:
        """The layer-normed tokens after each of `read_blocks`; with `keep`, of that many random tokens only."""
        tokens = self.embeddings(((rgba[..., :3].float() - self.mean) / self.std).permute(0, 3, 1, 2))
        if keep:
            order = torch.rand(tokens.shape[:2], device=tokens.device)
            order[:, 0] = -1  # the class token stays, and stays first
            tokens = tokens.take_along_dim(order.argsort(1)[:, :keep, None], 1)
        read = []
        for number, block in enumerate(self.blocks, 1):
            tokens = block(tokens)
            if number in read_blocks:
                read.append(nn.functional.layer_norm(tokens.float(), tokens.shape[-1:]))
        return read


class Head(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, architecture: Architecture, width: int) -> None:
        super().__init__()
        self.pools = [POOLS.index(name) for name in architecture.pools]
        blocks, hidden = len(architecture.read_blocks), architecture.hidden_units
        inputs = blocks * len(self.pools) * width
        self.register_buffer("centre", torch.zeros(inputs))
        self.register_buffer("spread", torch.ones(inputs))
        layers = (nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, 1)) if hidden else (nn.Linear(inputs, 1),)
        self.image = nn.Sequential(nn.Dropout(architecture.dropout), *layers)
        self.patch = nn.Linear(blocks * width, 1)
        self.document = nn.Linear(inputs, 1)

    def standardise_on(self, pooled: Tensor) -> None:
        spread, self.centre = torch.std_mean(self._select(pooled), 0)
        self.spread = spread + 1e-3

    def forward(self, pooled: Tensor, patches: Tensor) -> Logits:
        """`pooled` is batch × blocks × POOLS × width, and `patches` batch × patches × (blocks · width)."""
        features = (self._select(pooled) - self.centre) / self.spread
        # Detached: telling documents apart must not pull the backbone away from its job.
        document = self.document(features.detach())
        return Logits(self.image(features)[:, 0], self.patch(patches)[..., 0], document[:, 0])

    def _select(self, pooled: Tensor) -> Tensor:
        return pooled[:, :, self.pools].flatten(1).float()


class Network(nn.Module):
    def __init__(self, architecture: Architecture, backbone: Backbone) -> None:
        super().__init__()
        self.architecture = architecture
        self.backbone = backbone
        self.head = Head(architecture, backbone.config.hidden_size)

    def forward(self, rgba: Tensor, keep: int | None = None) -> Logits:
        read = self.backbone(rgba, self.architecture.read_blocks, keep)
        pooled = torch.stack([pool(tokens) for tokens in read], 1)
        logits: Logits = self.head(pooled, torch.cat(read, 2)[:, 1:])
        return logits

    def from_features(self, pooled: Tensor) -> Logits:
        """As `forward`, from cached pools. The mean patch stands in for the patches."""
        logits: Logits = self.head(pooled, pooled[:, :, POOLS.index("mean")].flatten(1)[:, None].float())
        return logits
