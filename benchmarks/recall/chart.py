"""Draws percentages as groups of bars, in SVG."""

_COLOURS = ("#1f6f5c", "#b5bcc4")
_LEFT, _TOP, _BAR, _PIXELS_PER_POINT = 140, 70, 18, 4.6


def draw(groups: dict[str, dict[str, float]]) -> str:
    """Return a chart with a group of bars for each key, and in it a bar for each system."""
    title = "Evidence found in the first 10 results, on LoCoMo (%)"
    shapes = [f'<text x="16" y="26" font-size="15" font-weight="600">{title}</text>']
    for at, system in enumerate(next(iter(groups.values()))):
        shapes.append(_bar(_LEFT + 110 * at, 38, 12, _COLOURS[at], system))
    y = _TOP
    for group, bars in groups.items():
        shapes.append(f'<text x="{_LEFT - 10}" y="{y + 22}" text-anchor="end">{group}</text>')
        for colour, value in zip(_COLOURS, bars.values(), strict=False):
            shapes.append(_bar(_LEFT, y, value * _PIXELS_PER_POINT, colour, f"{value:.0f}"))
            y += _BAR
        y += 12
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{y}" role="img" '
        f'font-family="system-ui, sans-serif" font-size="13" fill="#1c2128">\n'
        f'<title>{title}</title>\n<rect width="100%" height="100%" rx="6" fill="#fff"/>\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )


def _bar(x: float, y: float, width: float, colour: str, label: str) -> str:
    return (
        f'<rect x="{x}" y="{y}" width="{width:.0f}" height="{_BAR - 3}" fill="{colour}"/>'
        f'<text x="{x + width + 6:.0f}" y="{y + 12}">{label}</text>'
    )
