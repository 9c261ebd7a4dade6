"""Draws ratios as a bar chart."""

from pathlib import Path

LEFT, WIDTH, STEP = 130, 480, 22


def draw(path: Path, title: str, ratios: dict[str, float], target: float) -> None:
    unit, height = WIDTH / max(*ratios.values(), target), STEP * (len(ratios) + 3)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 60}" height="{height}"',
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LEFT}" y="18" font-weight="bold">{title}</text>',
    ]
    for place, (name, ratio) in enumerate(sorted(ratios.items(), key=lambda item: -item[1])):
        y = STEP * (place + 1) + 8
        parts += [
            f'<text x="{LEFT - 8}" y="{y + 13}" text-anchor="end">{name}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{ratio * unit:.0f}" height="{STEP - 5}" fill="#4477aa"/>',
            f'<text x="{LEFT + ratio * unit + 5:.0f}" y="{y + 13}">{ratio:.1f}x</text>',
        ]
    x = f"{LEFT + target * unit:.0f}"
    parts += [
        f'<path d="M{x} {STEP + 4}V{height - STEP - 8}" stroke="#cc6677" stroke-dasharray="4"/>',
        f'<text x="{x}" y="{height - 14}" text-anchor="middle">{target:g}x</text></svg>\n',
    ]
    path.write_text("\n".join(parts))
