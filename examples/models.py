"""Networks to try: `lemmata inspect examples/models.py:unet --html unet.html`."""

import torch
from torch import nn


def double_conv(channels_in, channels_out):
    layers = []
    for channels in (channels_in, channels_out):
        layers += [nn.Conv2d(channels, channels_out, 3, padding=1), nn.BatchNorm2d(channels_out), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers)


class UNet(nn.Module):
    def __init__(self, depth=4, base=16):
        super().__init__()
        widths = [base * 2**level for level in range(depth)]
        self.down = nn.ModuleList(double_conv(a, b) for a, b in zip([1, *widths], widths, strict=False))
        self.pool = nn.MaxPool2d(2)
        self.bottom = double_conv(widths[-1], 2 * widths[-1])
        self.unpool = nn.ModuleList(nn.ConvTranspose2d(2 * width, width, 2, stride=2) for width in reversed(widths))
        self.up = nn.ModuleList(double_conv(2 * width, width) for width in reversed(widths))
        self.head = nn.Conv2d(base, 1, 1)

    def forward(self, x):
        skips = []
        for down in self.down:
            skips.append(down(x))
            x = self.pool(skips[-1])
        x = self.bottom(x)
        for unpool, up in zip(self.unpool, self.up, strict=True):
            x = up(torch.cat([skips.pop(), unpool(x)], dim=1))
        return self.head(x)


class ResidualBlock(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.first, self.second = (nn.Conv2d(width, width, 3, padding=1) for _ in range(2))

    def forward(self, x):
        return x + self.second(self.first(x).relu())


def phantom(side):
    """A disc that holds a brighter square, under a little noise."""
    y, x = torch.meshgrid(*[torch.linspace(-1, 1, side)] * 2, indexing="ij")
    image = 0.5 * (x**2 + y**2 < 0.7) + 0.5 * ((x - 0.2).abs().maximum(y.abs()) < 0.3)
    return (image + 0.05 * torch.randn(side, side))[None, None]


def unet(depth=4, base=16, side=128):
    """An untrained U-Net, with its batch norms fitted to the example."""
    torch.manual_seed(0)
    module, example = UNet(depth, base), phantom(side)
    torch.optim.swa_utils.update_bn([example], module)
    return module.eval(), example


def small_unet():
    return unet(depth=2, base=4, side=32)


def resnet(blocks=50, width=8, side=16):
    torch.manual_seed(0)
    body = [ResidualBlock(width) for _ in range(blocks)]
    return nn.Sequential(nn.Conv2d(1, width, 1), *body, nn.Conv2d(width, 1, 1)).eval(), phantom(side)
