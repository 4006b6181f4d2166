"""The networks. All keep to operators that stay in int8 under both ONNX Runtime and TFLite."""

from collections.abc import Sequence
from itertools import pairwise

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

ENCODER = "mobilenetv4_conv_small.e2400_r224_in1k"
_ENCODER_WIDTHS = (32, 32, 64, 96, 128)  # at strides 2 to 32
RESNET = "resnet18.tv_in1k"


def _conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, pad: int = -1) -> nn.Module:
    padding = (kernel - 1) // 2 if pad < 0 else pad
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class _Decoder(nn.Module):
    """Climbs from the coarsest level to the finest, adding each skip connection."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        pairs = list(pairwise(widths))[::-1]
        self.narrow = nn.ModuleList(_conv(coarse, fine, 1) for fine, coarse in pairs)
        self.merge = nn.ModuleList(_conv(fine, fine) for fine, _ in pairs)

    def forward(self, levels: list[Tensor]) -> Tensor:
        x = levels[-1]
        for narrow, merge, skip in zip(self.narrow, self.merge, levels[-2::-1], strict=True):
            x = merge(functional.interpolate(narrow(x), scale_factor=2.0) + skip)
        return x


class ThinUNet(nn.Module):
    """A U-Net cheap enough for 1,024 px.

    It works at half size and gives each class four logits a cell, one per input pixel.
    """

    def __init__(self, classes: int, widths: Sequence[int] = (16, 32, 48, 80)) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(_conv(inputs, width, 4 if inputs == 3 else 3, 2), _conv(width, width))
            for inputs, width in pairwise((3, *widths))
        )
        self.context = _conv(widths[-1], widths[-1])
        self.up = _Decoder(widths)
        self.head = nn.Conv2d(widths[0], 4 * classes, 1)
        nn.init.constant_(self.head.get_parameter("bias"), -4.0)

    def forward(self, x: Tensor) -> Tensor:
        levels = []
        for stage in self.down:
            x = stage(x)
            levels.append(x)
        logits: Tensor = self.head(self.up([*levels[:-1], self.context(x)]))
        return logits


class _Encoder(nn.Module):
    """ImageNet's MobileNetV4-small, without its wide last layers."""

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        whole = timm.create_model(ENCODER, pretrained=pretrained)
        stem = nn.Sequential(whole.get_submodule("conv_stem"), whole.get_submodule("bn1"))
        self.stages = nn.ModuleList([stem, *list(whole.get_submodule("blocks").children())[:4]])

    def forward(self, x: Tensor) -> list[Tensor]:
        levels = []
        for stage in self.stages:
            x = stage(x)
            levels.append(x)
        return levels


class MobileUNet(nn.Module):
    """A U-Net on the pretrained encoder, with a decoder level for each of `widths`."""

    def __init__(self, outputs: int, widths: Sequence[int], pretrained: bool = False) -> None:
        super().__init__()
        self.encoder = _Encoder(pretrained)
        self.skips = nn.ModuleList(
            _conv(inputs, width, 1)
            for inputs, width in zip(_ENCODER_WIDTHS[-len(widths) :], widths, strict=True)
        )
        self.up = _Decoder(widths)
        self.head = nn.Conv2d(widths[0], outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        levels = self.encoder(x)[-len(self.skips) :]
        skips = [skip(level) for skip, level in zip(self.skips, levels, strict=True)]
        logits: Tensor = self.head(self.up(skips))
        return logits


def _resnet_stages(pretrained: bool) -> list[nn.Module]:
    """ImageNet's ResNet-18, by stride from 2 to 16. Its last stage is most of its size."""
    part = timm.create_model(RESNET, pretrained=pretrained).get_submodule
    return [
        nn.Sequential(part("conv1"), part("bn1"), part("act1")),
        nn.Sequential(part("maxpool"), part("layer1")),
        part("layer2"),
        part("layer3"),
    ]


class ResidualClassifier(nn.Module):
    """Logits for the whole picture, as a map of one cell.

    Features are pooled by their maximum, for a single lesion, and by their mean, for many.
    """

    FEATURES = 256

    def __init__(self, outputs: int, pretrained: bool = False) -> None:
        super().__init__()
        self.encoder = nn.Sequential(*_resnet_stages(pretrained))
        self.encoder[0].get_submodule("0").requires_grad_(False)  # the slowest layer to train
        self.context = _conv(self.FEATURES, 192, stride=2)
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Conv2d(2 * 192, outputs, 1))

    def classify(self, features: Tensor) -> Tensor:
        x = self.context(features)
        highest = functional.max_pool2d(x, [int(side) for side in x.shape[2:]]) * 0.3
        logits: Tensor = self.head(torch.cat([highest, functional.adaptive_avg_pool2d(x, 1)], 1))
        return logits

    def forward(self, x: Tensor) -> Tensor:
        return self.classify(self.encoder(x))


class ResidualUNet(nn.Module):
    """A U-Net on ResNet-18's first stages, with four logits a class in each half-size cell."""

    def __init__(self, classes: int, pretrained: bool = False) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                *_resnet_stages(pretrained)[:3],
                nn.Sequential(_conv(128, 96, stride=2), _conv(96, 96)),
                nn.Sequential(_conv(96, 96, stride=2), _conv(96, 96)),
            ]
        )
        self.down[0].get_submodule("0").requires_grad_(False)
        widths = (16, 32, 64, 96, 96)
        self.skips = nn.ModuleList(
            [_conv(64, 16, 1), _conv(64, 32, 1), _conv(128, 64, 1), nn.Identity(), nn.Identity()]
        )
        self.up = _Decoder(widths)
        self.head = nn.Conv2d(widths[0], 4 * classes, 1)
        nn.init.constant_(self.head.get_parameter("bias"), -4.0)

    def forward(self, x: Tensor) -> Tensor:
        levels = []
        for stage, skip in zip(self.down, self.skips, strict=True):
            x = stage(x)
            levels.append(skip(x))
        logits: Tensor = self.head(self.up(levels))
        return logits


def patch_cnn() -> nn.Module:
    """The published exudate CNN: 3x3 kernels, 12x12 pixels in, four classes out.

    Nothing is padded, so on a whole picture it classifies a patch at every second pixel.
    """
    return nn.Sequential(
        _conv(3, 16, pad=0),
        _conv(16, 16, pad=0),
        nn.Dropout(0.05),
        nn.MaxPool2d(2),
        _conv(16, 32, pad=0),
        _conv(32, 32, 2, pad=0),
        nn.Conv2d(32, 4, 1),
    )


def full_size(logits: Tensor) -> Tensor:
    """Spread four logits a cell over their pixels, as the device's `unpack` does."""
    return torch.pixel_shuffle(logits, 2)
