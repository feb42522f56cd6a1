"""Draws the benchmark's times as an SVG bar chart that reads on light and dark pages."""

from html import escape

COLOURS = ["#2f7de1", "#d9a420", "#8b949e"]
LEFT, WIDTH, TOP, BAR, GAP = 140, 540, 34, 9, 9


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{BAR - 1}" fill="{colour}"/>'


def bar_chart(programs: list[str], seconds: dict[str, list[float]]) -> str:
    """`seconds` has, for each job, a time for each program."""
    longest = max(max(times) for times in seconds.values())
    step = BAR * len(programs) + GAP
    shapes = [text(LEFT + WIDTH + 40, 18, "seconds; shorter is better", 'text-anchor="end"')]
    for index, program in enumerate(programs):
        shapes += [bar(LEFT + 90 * index, 10, 14, COLOURS[index]), text(LEFT + 90 * index + 19, 18, program)]
    for row, (job, times) in enumerate(seconds.items()):
        shapes.append(text(LEFT - 8, TOP + row * step + step / 2, job, 'text-anchor="end"'))
        for index, time in enumerate(times):
            y, width = TOP + row * step + index * BAR, WIDTH * time / longest
            shapes += [
                bar(LEFT, y, width, COLOURS[index]),
                text(LEFT + width + 4, y + 8, f"{time:.2f}", 'font-size="9"'),
            ]
    size = f'width="{LEFT + WIDTH + 50}" height="{TOP + step * len(seconds)}"'
    style = 'font-family="sans-serif" font-size="12" fill="#768390"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>', *shapes, "</svg>\n"])
